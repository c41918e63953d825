"""Shards are together exactly the selection, and take equal time."""
import shutil

import pytest
from project import junit
from scripted import SETTINGS, case, edit, start, started

SECONDS = {"a": 60, "b": 30, "c": 20, "d": 10}


@pytest.fixture
def suite(project):
    """The runner lists the tests in another order each time."""
    start(project)
    project.commit({".sooner": SETTINGS.replace("ls cases", "ls cases | shuf")})
    return project


def shards(project, count, *args, shared=True):
    """What each of so many shards ran, the last one first."""
    database, parts = project.path / ".git/sooner/sooner.db", []
    started(project)
    for number in range(count, 0, -1):
        own = database if shared else project.outside / f"part{number}.db"
        if not shared and database.exists():
            shutil.copy(database, own)
        project.sooner("--db", own, *args, "--shard", f"{number}/{count}")
        parts.append(sorted(started(project)))
    return parts


def know_durations(project):
    project.sooner("import", project.report("times.xml", junit(SECONDS)))


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("command", ["run", "collect"])
def test_known_and_new_tests_are_dealt_by_name_and_duration(suite, command, shared):
    know_durations(suite)
    suite.commit({f"cases/new{number}": case("a") for number in range(4)})
    assert shards(suite, 2, command, shared=shared) == [
        ["b", "c", "d", "new0", "new2"], ["a", "new1", "new3"]]  # 120 s each, a new one at 30 s


@pytest.mark.parametrize("command", ["run", "collect"])
def test_with_nothing_known_and_more_shards_than_tests(suite, command):
    assert shards(suite, 5, command) == [[], ["d"], ["c"], ["b"], ["a"]]


def test_a_budget_is_shared_and_a_second_round_repeats_the_first(suite):
    know_durations(suite)
    suite.commit({"cases/new1": "", "cases/new2": ""})
    options = ("run", "-s", "fastest", "--budget", "35s")
    parts = shards(suite, 3, *options)
    assert sorted(sum(parts, [])) == ["c", "d", "new1", "new2"]
    assert shards(suite, 3, *options) == parts


def test_rank_deals_as_run_does(suite):
    know_durations(suite)
    ranked = [sorted(suite.ids("--shard", shard)) for shard in ("2/2", "1/2")]
    assert shards(suite, 2, "run") == ranked == [["b", "c", "d"], ["a"]]


@pytest.mark.parametrize("shared", [True, False])
def test_a_refresh_deals_only_what_must_run(suite, shared):
    suite.sooner("collect")
    edit(suite, "a", "c", "d")
    suite.commit({})
    assert sorted(shards(suite, 3, "collect", "--refresh", shared=shared)) == [["a"], ["c"], ["d"]]


def test_several_commits_in_one_database(suite):
    suite.commit({}, "v1")
    suite.commit({}, "v2")
    assert shards(suite, 2, "collect", "--tags", "2") == [list("bbdd"), list("aacc")]
