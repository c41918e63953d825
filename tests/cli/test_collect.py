import signal

import pytest
from scripted import LIBRARY, case, edit, interrupt, reaching, start, started, timed


def collect(project, *args, **options):
    return project.json("collect", *args, **options)["commits"]


def test_records_each_tests_coverage_and_verdict(project):
    start(project, {"b": case("b", "exit 1"), "c": "exit 77", "d": case("d", "kill -KILL $$")})
    [commit] = collect(project, "-j", "1")
    assert [commit[key] for key in ("passed", "failed", "skipped", "measured", "unknown")] == [
        1, 2, 1, 2, 1]
    edit(project, *"abd")
    assert reaching(project) == ["a", "b"]


def test_a_failure_changes_the_status_only_on_request(project):
    start(project, {"b": case("b", "exit 1")})
    assert "failed: b" in project.sooner("collect").stderr
    project.sooner("collect", "--again", "--fail-on", "failed", status=1)


@pytest.mark.threads
def test_a_test_that_fails_beside_others_runs_again_alone(project):
    start(project, {"a": case("a", '[ "$(grep -c a "$HOME/log")" = 2 ]')})
    assert collect(project, "-j", "2")[0]["passed"] == 4
    assert started(project)[4:] == ["a"]


@pytest.mark.threads
def test_goes_on_after_an_interruption(project):
    start(project, {"c": case("c", "hangs_once")})
    assert "2 more tests stored" in interrupt(project, signal.SIGINT, "collect", "-j", "1")
    started(project)
    project.sooner("collect", "-j", "1")
    assert started(project) == ["c", "d"]
    assert "nothing is left" in project.sooner("collect").stdout
    assert started(project) == []
    edit(project, *"abcd")
    assert reaching(project) == ["a", "b", "c", "d"]


def test_keeps_the_finished_tests_after_an_error(project):
    start(project, {"b": case("b", "rm one")})
    project.write({"one": '#!/bin/sh\nexec sh run.sh "$1"\n'})
    (project.path / "one").chmod(0o755)
    done = project.sooner("collect", "-j", "1", "--", "./one", status=3)
    assert "cannot start ./one" in done.stderr
    edit(project, *"abcd")
    assert reaching(project) == ["a", "b"]


@pytest.mark.parametrize("files", [
    {"lib.py": "\n" * 4 + LIBRARY}, {"new/test_x.py": "x = 1\n"}, {"cases/a": case("b")}])
def test_uncommitted_files_are_not_measured(project, files):
    start(project)
    project.write(files)
    assert "temporary checkout" in project.sooner("collect").stderr
    project.git("stash", "--include-untracked")
    edit(project, "b")
    assert reaching(project) == ["b"]


def test_files_that_no_test_notices_leave_it_in_place(project):
    start(project, {"a": case("a", "[ -e scratch.py ]")})
    project.commit({"README": "", "docs/guide.md": ""})
    project.write({"out/CMakeCache.txt": "", "out/probe/test.c": "", "notes.txt": "",
                   "scratch.py": "", "README": "new", "docs/guide.md": "new"})
    assert collect(project)[0]["passed"] == 4


def test_the_demo_can_be_collected_and_run(demo):
    changes = demo.git("status", "--porcelain")
    [commit] = collect(demo)
    assert commit["measured"] == commit["tests"] > 40
    ranked = demo.ids("--budget", "5tests")
    run = demo.json("run", "--budget", "5tests", status=None)
    assert sorted(test["id"] for test in run["tests"]) == sorted(ranked)
    assert demo.git("status", "--porcelain") == changes


def test_stores_nothing_if_a_source_changes_meanwhile(project):
    start(project, {"b": case("b", "echo >>lib.py")})
    assert "lib.py changed while" in project.sooner("collect", status=3).stderr
    assert timed(project) == []


def test_tags_are_built_in_checkouts_once_and_one_may_fail(project):
    start(project, tag="v0")
    project.commit({"broken": ""}, "v1")
    project.commit({"broken": None}, "v2")
    edit(project, "b")
    project.commit({"cases/e": case("b")}, "v3")
    build = ("--set", 'runner.build=echo build >>"$HOME/log" && touch built && [ ! -e broken ]')
    commits = collect(project, "--tags", "3", *build, status=3)
    assert [(commit["name"], commit["measured"]) for commit in commits] == [("v2", 4), ("v3", 5)]
    assert project.git("status", "--porcelain") == ""
    assert reaching(project, "v2..v3") == ["b"]
    started(project)
    collect(project, "--tags", "2", *build)
    assert started(project) == []


def test_a_refresh_runs_touched_and_new_tests_and_keeps_the_rest(project):
    start(project)
    collect(project)
    project.write({"lib.py": "# moves every line\n" * 5 + LIBRARY})
    edit(project, "b")
    project.commit({"cases/d": None, "cases/e": case("c")})
    started(project)
    [commit] = collect(project, "--refresh", "-j", "1")
    assert (started(project), commit["carried"]) == (["b", "e"], 2)
    assert project.json("status")["only_in_coverage"] == []
    edit(project, "c")
    report = project.json("rank")
    assert report["coverage"]["age_commits"] == 0
    assert {test["id"]: test["c"] for test in report["tests"]} == {"a": 0, "b": 0, "c": 1, "e": 1}


@pytest.mark.threads
def test_shards_merge_into_the_whole(project):
    start(project)
    parts = [project.outside / f"part{number}.db" for number in (1, 2, 3)]
    for number, part in enumerate(parts, 1):
        part.touch()
        project.sooner("--db", part, "collect", "--shard", f"{number}/3")
    assert sorted(started(project)) == ["a", "b", "c", "d"]
    merged = project.outside / "merged.db"
    project.sooner("--db", merged, "import", *parts, cwd=project.outside)
    edit(project, *"abcd")
    assert reaching(project, "--db", merged) == ["a", "b", "c", "d"]


@pytest.mark.threads
def test_a_report_in_the_project_is_removed(project):
    start(project, {name: case(name, 'mv "$SOONER_OUT/lcov.info" .') for name in "abcd"})
    assert collect(project, "--set", "runner.report=lcov.info", "-j", "4")[0]["measured"] == 4
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("setting, status, message", [
    ("runner.report=", 2, "needs runner.report"),
    ("runner.report=gcov", 3, "--coverage"),
    ("runner.report=$SOONER_OUT/typo", 3, "no test left any coverage"),
    ("runner.list=true", 3, "found no tests"),
    ("runner.list=echo oops >&2; false", 3, "oops"),
    ("runner.run=no-such-program", 3, "no-such-program"),
])
def test_wrong_settings_are_named(project, setting, status, message):
    start(project)
    assert message in project.sooner("--set", setting, "collect", status=status).stderr


@pytest.mark.parametrize("command", ["collect", "run"])
def test_only_an_unfiltered_list_removes_tests(project, command):
    start(project)
    project.sooner("collect")
    project.commit({})
    project.sooner(command, "--set", "runner.list=echo a")
    assert sorted(project.ids()) == ["a", "b", "c", "d"]
    project.commit({"cases/d": None})
    project.sooner(command)
    assert sorted(project.ids()) == ["a", "b", "c"]
