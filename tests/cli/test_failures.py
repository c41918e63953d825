"""A failure stays one until the test has passed, whichever way collect is called."""
import shutil
import sqlite3
from contextlib import closing

import pytest
from project import junit
from scripted import case, edit, start, started

GATE = ("collect", "--fail-on", "failed", "-j", "1")
FAILS_WHILE_BROKEN = '[ ! -e "$HOME/broken" ]'


@pytest.fixture
def suite(project):
    """The test b fails for as long as a file outside the repository is there."""
    start(project, {"b": case("b", FAILS_WHILE_BROKEN)}, tag="v1")
    return project


def set_broken(project, broken=True):
    path = project.outside / "broken"
    path.touch() if broken else path.unlink()


def flaky_count(project):
    database = project.path / ".git/sooner/sooner.db"
    return project.json("import", "--dry-run", database)["files"][0]["flaky"]


@pytest.mark.parametrize("options", ["", "--refresh", "--at HEAD", "--tags 1", "--shard 1/1"])
def test_a_failed_test_runs_again_until_it_passes(suite, options):
    set_broken(suite)
    suite.sooner(*GATE, *options.split(), status=1)
    started(suite)
    suite.sooner(*GATE, *options.split(), status=1)
    set_broken(suite, False)
    assert "passed only on a retry: b" in suite.sooner(*GATE, *options.split()).stderr
    suite.sooner(*GATE, *options.split())
    assert (started(suite), flaky_count(suite)) == (["b", "b"], 1)


@pytest.mark.parametrize("finder", ["run", "collect --again", "collect --again --at HEAD"])
@pytest.mark.parametrize("options", ["", "--at HEAD"])
def test_a_later_failure_counts_at_a_finished_commit(suite, finder, options):
    suite.sooner(*GATE, *options.split())
    set_broken(suite)
    suite.sooner(*finder.split(), status=None)
    suite.sooner(*GATE, *options.split(), status=1)


def test_an_imported_failure_is_checked(suite):
    suite.sooner(*GATE)
    suite.sooner("import", suite.report("ci.xml", junit({"c": 1}, "c")))
    started(suite)
    suite.sooner(*GATE)
    suite.sooner(*GATE)
    assert started(suite) == ["c"]


def test_a_refresh_never_carries_a_failed_test(suite):
    older = suite.git("rev-parse", "HEAD")
    suite.commit({})
    set_broken(suite)
    suite.sooner(*GATE, status=1)
    set_broken(suite, False)
    suite.git("checkout", "-q", older)
    suite.sooner("run")
    suite.git("checkout", "-q", "main")
    set_broken(suite)
    edit(suite, "a")
    suite.commit({})
    started(suite)
    suite.sooner(*GATE, "--refresh", status=1)
    assert started(suite) == ["a", "b"]


def test_no_shard_passes_while_a_test_is_known_to_fail(suite):
    set_broken(suite)
    suite.sooner(*GATE, status=1)
    started(suite)
    for shard in "1/2", "2/2":
        suite.sooner(*GATE, "--shard", shard, status=1)
    assert started(suite) == ["b"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("options", [(), ("--again",)])
def test_merging_in_any_order_keeps_a_failure(suite, order, options):
    parts = [suite.outside / "red.db", suite.outside / "green.db"]
    if options:
        suite.sooner("--db", parts[0], *GATE)
        shutil.copy(*parts)
    set_broken(suite)
    suite.sooner("--db", parts[0], *GATE, *options, status=1)
    set_broken(suite, False)
    suite.sooner("--db", parts[1], *GATE, *options)
    set_broken(suite)
    suite.sooner("import", *parts[::order])
    suite.sooner(*GATE, status=1)


def test_a_pass_on_the_second_try_is_flaky(project):
    start(project, {"a": case("a", '[ "$(grep -c a "$HOME/log")" = 2 ]')})
    assert project.json("collect", "-j", "2")["commits"][0]["flaky"] == 1
    assert flaky_count(project) == 1


def test_a_retry_by_a_pytest_plug_in_is_flaky(project):
    project.commit({"conftest.py": """
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item, nextitem):
    reports = runtestprotocol(item, nextitem=nextitem, log=False)
    if any(report.failed for report in reports):
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    return True
""", "test_a.py": """
import pytest
tries = []

def test_second_try():
    tries.append(1)
    assert len(tries) == 2

def test_steady():
    pass

@pytest.mark.xfail
def test_known():
    assert False
"""})
    assert [test["flaky"] for test in project.json("run")["tests"]] == [True, False, False]
    assert flaky_count(project) == 1


def test_a_retry_by_ctest_is_flaky(project):
    project.commit({".gitignore": "build\n", "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.22)
project(p NONE)
enable_testing()
add_test(NAME second COMMAND sh -c "[ -e tried ] || ! touch tried")
add_test(NAME steady COMMAND true)
"""})
    project.call("cmake", "-S", ".", "-B", "build")
    report = project.json("run", "--set", "runner.command=ctest --repeat until-pass:2")
    assert [test["flaky"] for test in report["tests"]] == [True, False]


@pytest.mark.parametrize("command", ["collect", "run"])
def test_a_database_that_takes_no_write_is_refused_before_the_build(suite, command):
    suite.sooner("run")
    started(suite)
    with closing(sqlite3.connect(suite.path / ".git/sooner/sooner.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        done = suite.sooner(command, "--set", "database.wait=10ms", "--set",
                            'runner.build=echo build >>"$HOME/log"', status=3)
    assert "in use" in done.stderr and started(suite) == []
