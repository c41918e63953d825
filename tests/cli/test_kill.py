"""What a collect or run leaves when it is killed in the middle of a long test."""
import pytest
from scripted import case, edit, killed_afterwards, reaching, start, started, timed, wait_until


def cycle_count(project):
    database = project.path / ".git/sooner/sooner.db"
    return project.json("import", "--dry-run", database)["files"][0]["cycles"]


def test_collect_goes_on_where_it_was_killed(project):
    start(project, {"c": case("c", "waits")})
    with killed_afterwards(project, "collect", "-j", "1"):
        wait_until(lambda: timed(project) == ["a", "b"])
        wait_until(lambda: "measuring tests: 2 of 4" in (project.outside / "messages").read_text())
    started(project)
    project.sooner("collect", "-j", "1")
    assert (started(project), cycle_count(project)) == (["c", "d"], 1)
    edit(project, *"abcd")
    assert reaching(project) == ["a", "b", "c", "d"]


def test_a_run_that_is_stored_in_steps_is_one_cycle(project):
    start(project, {"c": "waits"})
    with killed_afterwards(project, "run"):
        wait_until(lambda: timed(project) == ["a", "b"])
        wait_until(lambda: "running tests: 2 of 4" in (project.outside / "messages").read_text())
        (project.outside / "released").touch()
        wait_until(lambda: timed(project) == ["a", "b", "c", "d"])
    assert cycle_count(project) == 1


def test_pytest_keeps_the_finished_tests_and_no_part_of_the_running_one(project):
    start(project)
    project.commit({".sooner": None, "test_a.py": """
import pathlib, time, lib, pytest

@pytest.fixture(scope="module")
def shared():
    lib.c()

def test_quick():
    lib.a()

def test_long(shared):
    for _ in range(3000):
        if (pathlib.Path.home() / "released").exists():
            break
        time.sleep(0.05)
    lib.b()
"""})
    with killed_afterwards(project, "collect"):
        wait_until(lambda: timed(project) == ["test_a.py::test_quick"])
    assert project.json("collect")["commits"][0]["measured"] == 1
    edit(project, "a", "b")
    assert reaching(project) == ["test_a.py::test_long", "test_a.py::test_quick"]


@pytest.mark.parametrize("options, count", [((), 1), (("--at", "HEAD"), 2)])
def test_only_abandoned_temporary_folders_are_removed(project, options, count):
    start(project, {"c": case("c", "waits")})
    temporary = project.outside / "tmp"
    (temporary / "sooner-backup").mkdir(parents=True)
    project.env["TMPDIR"] = str(temporary)
    with killed_afterwards(project, "collect", "-j", "1", *options):
        wait_until(lambda: "b" in timed(project))
        project.sooner("run", "--set", "rule.never=c")
        assert len(list(temporary.iterdir())) == 1 + count
    project.sooner("run", "--set", "rule.never=c")
    assert [path.name for path in temporary.iterdir()] == ["sooner-backup"]
