"""The runner's start-up, and the failures of a suite for which no test is to blame."""
import contextlib
import sqlite3

import scripted
from project import junit


def change(project, statement):
    path = project.path / ".git/sooner/sooner.db"
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        assert database.execute(statement).rowcount > 0


def start(project):
    """Four tests of 10 seconds each, and a start-up of a minute."""
    scripted.start(project)
    project.sooner("run")
    change(project, "UPDATE session SET startup = 60, per_test = 0")
    for cycle in range(40):
        report = project.report(f"{cycle}.xml", junit(dict.fromkeys("abcd", 10)))
    project.sooner("import", "--cycle-per", "file", *report.parent.glob("*.xml"))
    scripted.edit(project, "c")


def selection(project, budget, *args):
    chosen = project.json("rank", "--budget", budget, *args)["selection"]
    return chosen["tests"], round(chosen["seconds"]), round(chosen["suite_seconds"])


def test_a_run_measures_its_start_up(project):
    scripted.start(project)
    project.sooner("run", "--set", "runner.list=sleep 0.2; ls cases")
    assert project.json("rank")["selection"]["startup_seconds"] >= 0.2


def test_start_up_counts_against_a_time_and_comes_on_top_of_a_share(project):
    start(project)
    assert selection(project, "85s") == (2, 80, 100)
    assert selection(project, "26%") == (1, 70, 100)
    assert selection(project, "100%", "--shard", "1/2") == (2, 80, 100)
    assert "more than the budget" in project.sooner("run", "--budget", "30s").stderr


def test_a_merged_database_keeps_the_start_up(project):
    start(project)
    other = project.outside / "other.db"
    project.sooner("--db", other, "import", project.path / ".git/sooner/sooner.db")
    assert selection(project, "85s", "--db", other) == (2, 80, 100)


def test_collect_answers_a_failure_of_the_suite_by_running_everything(project):
    scripted.start(project)
    project.sooner("collect")
    change(project, "UPDATE session SET failure = 'a hook threw'")
    scripted.started(project)
    project.sooner("collect", "--fail-on", "failed")
    assert sorted(scripted.started(project)) == list("abcd")
    project.sooner("collect")
    assert scripted.started(project) == []
