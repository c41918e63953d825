"""CTest, meson and the C++ frameworks, beyond what the conformance suite compares."""
import json

import pytest
from conformance import copy_project, replace
from project import ROOT, Project
from scripted import reaching

HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nenable_testing()\n"
CMAKE = ("cmake", "-S", ".", "-B", "build")
CASE_COUNT = 9


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """The GoogleTest sample, built once and without coverage."""
    folder = tmp_path_factory.mktemp("cases")
    Project(folder, folder).call("c++", ROOT / "tests/projects/cpp/gtest_cases.cpp", "-o", "cases",
                                 "-lgtest")
    return folder / "cases"


def verdicts(project, *args, status=0):
    done = project.sooner("run", "--format", "json", *args, status=status)
    return {test["id"]: test["verdict"] for test in json.loads(done.stdout)["tests"]}


def failed(project, *args):
    return sorted(name for name, verdict in verdicts(project, *args, status=1).items()
                  if verdict == "fail")


def configure(project, lists, *options):
    project.commit({".gitignore": "build\nout\n", "CMakeLists.txt": HEAD + lists})
    project.call(*CMAKE, *options)


def test_a_crash_in_a_suites_set_up_costs_only_its_cases(project, cases):
    project.commit({"crash-in-set-up": ""})
    found = verdicts(project, "--", cases, status=1)
    assert len(found) == CASE_COUNT
    assert [name for name in found if found[name] == "fail"] == ["Shared.Area"]


def test_a_failure_outside_any_case_fails_the_run(project, cases):
    project.commit({"fail-at-end": ""})
    done = project.sooner("run", "--", cases, status=1)
    assert "failed outside its cases" in done.stdout + done.stderr
    assert failed(project, "--", cases) == []


def test_cases_that_a_global_set_up_skips_have_not_passed(project, cases):
    project.commit({"skip-all": ""})
    assert set(verdicts(project, "--", cases).values()) == {"skip"}


def test_a_program_with_a_printer_of_its_own(project, cases):
    project.commit({"quiet": "", "fail": ""})
    assert failed(project, "--", cases) == ["Last.Crashes", "Small/Sized.Area/1"]


def test_the_options_of_a_program_are_honoured_or_refused(project, cases):
    project.commit({})
    assert verdicts(project, "--", cases, "--gtest_filter=*Never:*Volume",
                    "--gtest_also_run_disabled_tests", status=1) == {
        "Shapes.DISABLED_Never": "fail", "Shapes.Volume": "pass"}
    assert "--gtest_repeat=2" in project.sooner("run", "--", cases, "--gtest_repeat=2",
                                                status=2).stderr
    selection = project.sooner("rank", "--budget", "1tests", "--format", "gtest").stdout.strip()
    assert "Running 1 test " in project.call(cases, selection, "--gtest_also_run_disabled_tests",
                                             status=None).stdout


def test_a_case_has_its_entrys_environment_and_time_limit(project, cases):
    configure(project, f"""
add_test(NAME all COMMAND {cases} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})
set_tests_properties(all PROPERTIES ENVIRONMENT_MODIFICATION SHAPES=set:1 TIMEOUT ${{LIMIT}})
""", "-DLIMIT=100")
    project.write({"needs-variable": ""})
    assert len(verdicts(project)) == CASE_COUNT
    assert list(verdicts(project, "--", "ctest", "--repeat", "until-fail:2")) == ["all"]
    assert "[all]=]" in project.sooner("rank", "--format", "ctest").stdout.replace("=[", "[")

    project.write({"hang": ""})
    project.call(*CMAKE, "-DLIMIT=1")
    assert "all/Shapes.Surroundings" in failed(project)


def test_an_unknown_program_gets_no_odd_flags(project):
    project.write({"check.sh": '#!/bin/sh\n# MakeAndRegisterTestInfo\necho "[$*]" >>"$HOME/log"\n'})
    (project.path / "check.sh").chmod(0o755)
    configure(project, "add_test(NAME script COMMAND ${CMAKE_SOURCE_DIR}/check.sh)\n")
    assert verdicts(project) == {"script": "pass"}
    assert (project.outside / "log").read_text() == "[]\n"


def test_ctest_starts_a_few_times_and_keeps_dependencies_across_batches(project):
    configure(project, """
add_test(NAME reads COMMAND rmdir made)
foreach(n RANGE 1 100)
  add_test(NAME t${n} COMMAND true)
endforeach()
add_test(NAME writes COMMAND mkdir made)
set_tests_properties(reads PROPERTIES DEPENDS writes)
""")
    found = verdicts(project, "--set", 'runner.command=echo >>"$HOME/log"; ctest')
    assert len(found) == 102 and not (project.path / "build/made").exists()
    assert len((project.outside / "log").read_text()) <= 5


def test_ctest_follows_its_custom_file_and_refuses_what_it_cannot_follow(project):
    configure(project, """
add_test(NAME good COMMAND test -e prepared)
add_test(NAME ignored COMMAND false)
file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake [[set(CTEST_CUSTOM_TESTS_IGNORE ignored)
set(CTEST_CUSTOM_PRE_TEST "echo hello" "touch prepared")]])
""")
    assert verdicts(project) == {"good": "pass"}
    assert "ctest -I" in project.sooner("run", "--", "ctest", "-I", "1,1", status=2).stderr


def test_ctest_builds_the_configuration_that_it_tests(project):
    configure(project, """
add_custom_command(OUTPUT $<CONFIG>.sh DEPENDS check.sh
                   COMMAND cp ${CMAKE_SOURCE_DIR}/check.sh $<CONFIG>.sh)
add_custom_target(check ALL DEPENDS $<CONFIG>.sh)
add_test(NAME check COMMAND sh $<CONFIG>.sh $<CONFIG>)
file(TOUCH ${CMAKE_SOURCE_DIR}/check.sh)
""", "-G", "Ninja Multi-Config")
    project.write({"check.sh": '[ "$1" = Debug ]'})
    assert verdicts(project) == {"check": "pass"}
    assert failed(project, "--", "ctest", "-C", "Release") == ["check"]
    project.write({"check.sh": '[ "$1" = Release ]'})
    assert verdicts(project, "--", "ctest", "-C", "Release") == {"check": "pass"}


def test_ctest_with_presets(project):
    project.commit({"CMakeLists.txt": HEAD + """
add_test(NAME wanted COMMAND sh -c "[ $SHAPES = 1 ]")
add_test(NAME other COMMAND true)
""", "CMakePresets.json": json.dumps({
        "version": 3,
        "configurePresets": [
            {"name": "base", "hidden": True, "binaryDir": "${sourceParentDir}/b/${presetName}"},
            {"name": "dev", "inherits": "base", "environment": {"SHAPES": "1"}}],
        "testPresets": [
            {"name": "base", "hidden": True, "filter": {"exclude": {"name": "^other$"}}},
            {"name": "quick", "inherits": ["base"], "configurePreset": "dev"}]})})
    project.call("cmake", "--preset", "dev")
    assert verdicts(project, status=1) == {"wanted": "fail", "other": "pass"}
    assert verdicts(project, "--", "ctest", "--preset", "quick") == {"wanted": "pass"}


@pytest.mark.parametrize("setup, files", [
    ((*CMAKE, "-DWITH_VOLUME=ON"), {"meson.build": None, "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.22)
project(shapes C)
enable_testing()
add_executable(check check.c shapes.c)
add_test(NAME area COMMAND check area)
if(WITH_VOLUME)
  add_test(NAME volume COMMAND check volume)
endif()
"""}),
    (("meson", "setup", "-Dvolume=true", "build"), {
        "CMakeLists.txt": None, "Makefile.am": None,
        "meson_options.txt": "option('volume', type: 'boolean', value: false)",
        "meson.build": """project('shapes', 'c')
check = executable('check', 'check.c', 'shapes.c')
test('area', check, args: 'area')
if get_option('volume')
  test('volume', check, args: 'volume')
endif
"""})], ids=["ctest", "meson"])
def test_collect_makes_a_coverage_build_with_the_work_trees_options(project, setup, files):
    copy_project(project, "c", {".gitignore": "build\n", **files})
    project.call(*setup)
    for args in (("--at", "HEAD"), ("--again",)):
        [commit] = project.json("collect", *args)["commits"]
        assert (commit["passed"], commit["measured"]) == (2, 2)
    assert not list((project.path / "build").rglob("*.gcno"))
    assert project.git("status", "--porcelain") == ""
    replace(project, "shapes.c", "side * side * side", "side * side + side")
    assert reaching(project) == ["volume"]
    assert failed(project) == ["volume"]


@pytest.mark.plain_only
def test_each_case_has_its_own_coverage(project):
    copy_project(project, "cpp", {".gitignore": "build\n", "meson.build": """project('p', 'cpp')
cases = executable('cases', 'gtest_cases.cpp', link_args: '-lgtest')
test('all', cases, protocol: 'gtest')
test('known-bug', cases, args: '--gtest_filter=Shared.*', should_fail: true)
"""})
    project.sooner("collect")
    replace(project, "shapes.hpp", "side * side * side", "side * side + side")
    assert reaching(project) == ["all/Shapes.Volume"]
    assert "known-bug" in project.ids()
