"""Each runner against the real tool: collect, break one function, and run."""
import json
import re
import signal
import sys

import pytest
from project import ROOT
from scripted import interrupt, reaching

PROJECTS = ROOT / "tests/projects"
PYTEST = f"[runner]\ncommand = {sys.executable} -m pytest\n"
CMAKE = ("cmake", "-S", ".", "-B", "build")


def start(project, language, files):
    source = PROJECTS / language
    project.write({path.relative_to(source): path.read_bytes()
                   for path in source.rglob("*") if path.is_file()})
    project.env["TMPDIR"] = str(project.outside / "tmp")
    (project.outside / "tmp").mkdir()
    project.commit(files)


def replace(project, path, old, new):
    text = (project.path / path).read_text()
    assert old in text
    project.write({path: text.replace(old, new)})


def collect(project, *args):
    [commit] = json.loads(project.sooner("collect", "--format", "json", *args).stdout)["commits"]
    return commit


def check_collect_then_run(project, runner, source, failing, passed, skipped=1):
    commit = collect(project)
    assert [commit[key] for key in ("runner", "passed", "failed", "skipped", "unknown")] == [
        runner, passed, 0, skipped, 0]
    assert project.git("status", "--porcelain") == ""

    replace(project, source, "side * side * side", "side * side + side")
    assert reaching(project) == [failing]
    # Neither measured durations nor a race between jobs may decide which test ends first.
    done = project.sooner("run", "--fail-fast", "--jobs", "1", "--set", "blend.cost=0",
                          "--format", "json", status=1)
    report = json.loads(done.stdout)
    assert [(test["id"], test["verdict"]) for test in report["tests"]] == [(failing, "fail")]
    assert project.git("status", "--porcelain") == f"M {source}"
    assert not list(project.path.rglob("*.gcda"))
    assert not list((project.outside / "tmp").glob("sooner-*"))
    return done.stderr


def test_pytest(project):
    start(project, "python", {".sooner": PYTEST})
    check_collect_then_run(project, "pytest", "src/shapes/__init__.py",
                           "tests/test_shapes.py::test_volume", passed=3)


def test_pytest_with_its_usual_options_and_kinds_of_tests(project):
    start(project, "python", {".sooner": PYTEST, "pytest.ini": (
        "[pytest]\naddopts = --doctest-glob=*.rst --junitxml=report.xml -x\n"),
        "guide.rst": ">>> import shapes\n>>> shapes.volume(2)\n8\n",
        "tests/conftest.py": (
            "import pytest, shapes\n"
            "@pytest.fixture(scope='session')\n"
            "def cube(): return shapes.volume(2)\n"
            "@pytest.fixture(scope='session')\n"
            "def square(): return shapes.area(2)\n"),
        "tests/test_a.py": (
            "import pytest, shapes, unittest\n"
            "def test_both(cube, square): assert 0\n"
            "def test_square(square): pass\n"
            "@pytest.mark.parametrize('text', ['a|run', 'a::b'])\n"
            "def test_cube(cube, text): pass\n"
            "class Case(unittest.TestCase):\n"
            "    @classmethod\n"
            "    def setUpClass(cls): shapes.volume(1)\n"
            "    def test_1(self): pass\n"
            "    def test_2(self): pass\n")})
    assert collect(project)["measured"] == project.json("status")["tests"] == 11
    assert project.git("status", "--porcelain") == ""
    replace(project, "src/shapes/__init__.py", "side * side * side", "side ** 3")
    assert reaching(project) == [
        "guide.rst::guide.rst",
        *(f"tests/test_a.py::{name}" for name in (
            "Case::test_1", "Case::test_2", "test_both", "test_cube[a::b]", "test_cube[a|run]")),
        "tests/test_shapes.py::test_volume"]


def test_pytest_goes_on_after_a_crash(project):
    start(project, "python", {".sooner": PYTEST, "tests/test_bad.py": (
        "import os, shapes\n"
        "def test_before(): shapes.volume(1)\n"
        "def test_crash(): shapes.volume(1); os._exit(0)\n")})
    commit = collect(project)
    assert (commit["failed"], commit["unknown"], commit["measured"]) == (1, 1, 5)
    replace(project, "src/shapes/__init__.py", "side * side * side", "side ** 3")
    assert reaching(project) == ["tests/test_bad.py::test_before",
                                 "tests/test_shapes.py::test_volume"]


def test_pytest_keeps_the_coverage_of_finished_tests_when_interrupted(project):
    start(project, "python", {".sooner": PYTEST, "tests/test_z.py": (
        "import shapes, time\n"
        "def test_hang():\n"
        "    with open('../pipe', 'w'): shapes.volume(1); time.sleep(1000)\n")})
    interrupt(project, signal.SIGINT, "collect")
    replace(project, "src/shapes/__init__.py", "side * side * side", "side ** 3")
    assert reaching(project) == ["tests/test_shapes.py::test_volume"]


def test_pytest_gives_no_result_to_a_test_that_the_interruption_fails(project):
    start(project, "python", {".sooner": PYTEST, "tests/test_z.py": (
        "import time\n"
        "def test_hang():\n"
        "    try:\n"
        "        with open('../pipe', 'w'): time.sleep(1000)\n"
        "    except KeyboardInterrupt: assert 0\n")})
    assert "3 passed, 0 failed" in interrupt(project, signal.SIGINT, "run", "-s", "given")


def test_pytest_keeps_fixtures_and_takes_them_down_after_a_failure(project):
    start(project, "python", {".sooner": PYTEST, "tests/test_a.py": (
        "import pytest\n"
        "@pytest.fixture(scope='session', autouse=True)\n"
        "def log():\n"
        "    with open('../log', 'a') as file:\n"
        "        print('up', file=file); yield; print('down', file=file)\n"
        "def test_1(): pass\n"
        "def test_2(): print('the', 'reason'); assert 0\n"
        "def test_3(): pass\n")})
    assert "the reason" in project.sooner("run", "--fail-fast", status=1).stdout
    assert (project.outside / "log").read_text() == "up\ndown\n"


@pytest.mark.parametrize("option", ["-q", "--continue-on-collection-errors"])
def test_pytest_that_cannot_collect_is_an_error(project, option):
    start(project, "python", {".sooner": f"{PYTEST.rstrip()} {option}\n",
                              "tests/test_bad.py": "import no_such_module\n"})
    assert "no_such_module" in project.sooner("run", status=3).stderr


def test_pytest_runs_a_checkouts_code_despite_an_editable_install(project):
    start(project, "python", {".sooner": PYTEST, "lib/sides.py": "def count():\n    return 4\n",
                              "tests/test_sides.py":
                              "import sides\ndef test(): assert sides.count() == 4\n"})
    project.env["PYTHONPATH"] = f"{project.path}/lib:{project.path}/src"
    replace(project, "src/shapes/__init__.py", "side * side", "0")
    replace(project, "lib/sides.py", "4", "5")
    commit = collect(project, "--at", "HEAD", "-j", "2")
    assert (commit["passed"], commit["failed"]) == (4, 0)


def test_ctest(project):
    start(project, "c", {".gitignore": "build\n"})
    unbuilt = ("collect", "--set", "runner.build=true")
    assert "cmake -S . -B build" in project.sooner(*unbuilt, status=3).stderr
    project.call(*CMAKE)
    assert "-DCMAKE_C_FLAGS=--coverage" in project.sooner(*unbuilt, status=3).stderr
    project.call(*CMAKE, "-DCMAKE_C_FLAGS=--coverage")
    check_collect_then_run(project, "ctest", "shapes.c", "volume", passed=3)
    assert not (project.path / "build/Testing").exists()

    order = project.ids("-s", "combined", "--budget", "3tests")
    lines = project.sooner("rank", "-s", "combined", "--budget", "3tests", "--format", "ctest")
    project.report("CTestTestfile.cmake", f"subdirs({project.path}/build)\n{lines.stdout}")
    output = project.call("ctest", "-L", "sooner", cwd=project.outside, status=8).stdout
    assert re.findall(r"Start +\d+: (.*)", output) == order

    project.write({"shapes.c": "no C at all"})
    assert "cannot build the tests" in project.sooner("run", status=3).stderr


def test_ctest_in_a_checkout_with_a_crash_and_a_dependency(project):
    lists = (PROJECTS / "c/CMakeLists.txt").read_text() + (
        "add_test(NAME crash COMMAND check crash)\n"
        "add_test(NAME missing COMMAND no-such-program)\n"
        "add_test(NAME reads COMMAND sh -c \"rm made && ./check area\")\n"
        "add_test(NAME writes COMMAND sh -c \"touch made && ./check area\")\n"
        "set_tests_properties(reads PROPERTIES DEPENDS writes)\n")
    start(project, "c", {"CMakeLists.txt": lists})
    commit = collect(project, "--at", "HEAD")
    assert (commit["passed"], commit["failed"], commit["unknown"]) == (5, 2, 2)
    assert project.git("status", "--porcelain") == ""


def test_automake(project):
    start(project, "c", {"CMakeLists.txt": None})
    project.call("autoreconf", "--install")
    project.commit({".gitignore": "build\n"})
    (project.path / "build").mkdir()
    project.call("../configure", "CFLAGS=-O0 --coverage", cwd=project.path / "build")
    check_collect_then_run(project, "automake", "shapes.c", "cases/volume.case", passed=2)


def test_automake_with_serial_tests_in_a_checkout(project):
    start(project, "c", {"CMakeLists.txt": None, "Makefile.am": (
        "AUTOMAKE_OPTIONS = serial-tests\n"
        "TESTS = area crash\n"
        "check_PROGRAMS = $(TESTS)\n"
        "area_SOURCES = area.c shapes.c\n"),
        "area.c": '#include "shapes.h"\nint main(void) { return area(0); }\n',
        "crash.c": "#include <stdlib.h>\nint main(void) { abort(); }\n"})
    commit = collect(project, "--at", "HEAD", "--", "make", "check")
    assert [commit[key] for key in ("passed", "failed", "measured", "unknown")] == [1, 1, 1, 1]


def test_meson_through_the_generic_runner(project):
    start(project, "c", {".gitignore": "build\n", ".sooner": (
        "[runner]\n"
        "build = meson compile -C build\n"
        "list = meson introspect build --tests | jq -r '.[].name'\n"
        "run = meson test -C build --no-rebuild --print-errorlogs --\n"
        "report = gcov\n")})
    project.call("meson", "setup", "-Db_coverage=true", "build")
    check_collect_then_run(project, "generic", "shapes.c", "volume", passed=2, skipped=0)


def test_go(project):
    start(project, "go", {})
    check_collect_then_run(project, "go", "solid/shapes.go",
                           "example.org/shapes/v2/solid#TestVolume", passed=2)
    project.write({"shapes_test.go": "package shapes\nno Go at all"})
    assert "cannot build the tests" in project.sooner("run", status=3).stderr
