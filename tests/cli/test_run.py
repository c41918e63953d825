import signal

import pytest
from project import junit
from scripted import case, edit, interrupt, start, started, timed


def know(project, *cycles):
    """Imports results: each cycle is ({test: seconds}, failing)."""
    for number, (seconds, failing) in enumerate(cycles):
        project.sooner("import", project.report(f"{number}.xml", junit(seconds, failing)))


@pytest.fixture
def suite(project):
    """Fastest first, the order is d, c, b, a."""
    start(project)
    project.sooner("collect")
    know(project, ({"a": 4000, "b": 3000, "c": 2000, "d": 1000}, ()))
    started(project)
    return project


def test_runs_an_order_from_a_file(suite):
    path = suite.report("order", "c\na\n")
    suite.sooner("run", "-s", f"@{path}", "--budget", "3tests")
    assert started(suite) == ["c", "a", "b"]


@pytest.mark.parametrize("options", ["-s combined", "-s fastest --budget 35%", "--budget 1tests"])
def test_runs_what_rank_selects_in_its_order(suite, options):
    edit(suite, "b")
    ranked = suite.ids(*options.split())
    suite.sooner("run", *options.split())
    assert started(suite) == ranked != []


def test_a_failure_shows_its_output_and_is_remembered(suite):
    suite.write({"cases/c": "printf 'the\\treason\\033[2J\\0end'; exit 1"})
    output = suite.sooner("run", "-s", "fastest", "--fail-fast", status=1).stdout
    assert started(suite) == ["d", "c"]
    assert "the     reason" in output and "end" in output and "\033" not in output
    assert suite.ids("-s", "recent")[0] == "c"


def test_new_tests_run_first_and_stale_ones_are_passed_over(suite):
    suite.write({"cases/c": None, "cases/new": "", "cases/slow": ""})
    report = suite.json("run", "-s", "fastest", "--set", "rule.never=sl*")
    assert [(test["id"], test["new"]) for test in report["tests"]] == [
        ("new", True), ("d", False), ("b", False), ("a", False)]
    assert report["stale"] == 1


def test_new_tests_count_against_a_budget(suite):
    suite.write({"cases/new": ""})
    suite.sooner("run", "-s", "fastest", "--budget", "2tests")
    assert started(suite) == ["new", "d"]


def test_a_time_budget_holds_on_the_clock(project):
    start(project, {"a": "sleep 1"})
    know(project, ({"a": 0.001, "b": 0.002, "c": 0.003, "d": 0.004}, ()))
    assert project.json("run", "-s", "fastest", "--budget", "1s")["not_run"] == 3
    assert started(project) == ["a"]


@pytest.mark.parametrize("budget", ["1ms", "1tests"])
def test_new_tests_run_even_if_nothing_fits(suite, budget):
    suite.write({"cases/new1": "sleep 0.01", "cases/new2": "exit 1"})
    suite.sooner("run", "--budget", budget, status=1)
    assert started(suite) == ["new1", "new2"]


def test_an_empty_selection_is_still_built(suite):
    done = suite.sooner("run", "--budget", "1s", "--set", "runner.build=false", status=3)
    assert "cannot build" in done.stderr


def test_a_budget_limits_new_tests_while_most_are_new(project):
    start(project)
    assert project.json("run", "--budget", "1tests")["new_not_run"] == 3
    project.sooner("run", "--budget", "1tests")
    assert started(project) == ["a", "b"]


def unreached(report):
    return [spot["name"] for group in report["unchecked"] if group["kind"] == "unreached"
            for spot in group["spots"]]


def test_ends_with_what_it_left_unchecked(suite):
    edit(suite, "a")
    suite.write({"rates.csv": "eur,1\n"})
    options = ("run", "--budget", "1500s")
    unchecked = suite.sooner(*options).stdout.split("Left unchecked")[1]
    assert "lib.py:2 a" in unchecked and "rates.csv" in unchecked
    assert unreached(suite.json(*options, "--set", "rule.never=a", "--fail-on", "unreached",
                                status=1)) == ["a"]
    assert unreached(suite.json("run", "--fail-on", "unreached")) == []


def test_a_skipped_test_checks_nothing(suite):
    edit(suite, "a")
    suite.write({"cases/a": "exit 77"})
    assert unreached(suite.json("run", "--fail-on", "unreached", status=1)) == ["a"]


def test_a_shard_counts_on_the_others_to_reach_a_change(suite):
    edit(suite, "a")
    for shard in "1/2", "2/2":
        assert unreached(suite.json("run", "--shard", shard, "--fail-on", "unreached")) == []


def test_with_no_database_every_test_runs(project):
    start(project)
    project.sooner("run", "--budget", "1h")
    assert started(project) == ["a", "b", "c", "d"]


def test_a_test_past_the_time_limit_fails(suite):
    suite.write({"cases/d": "sleep 1000"})
    done = suite.sooner("run", "-s", "fastest", "--budget", "1tests", "--set",
                        "runner.timeout=100ms", status=1)
    assert "time limit" in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.threads
def test_an_interruption_keeps_only_finished_results(project, number):
    start(project, {"c": "hangs_once"})
    interrupt(project, number, "run")
    assert timed(project) == ["a", "b"]


def test_shards_run_every_test_once(suite):
    suite.write({"cases/new1": "", "cases/new2": ""})
    database = (suite.path / ".git/sooner/sooner.db").read_bytes()
    for number in range(1, 6):
        suite.sooner("--db", suite.report("copy.db", database), "run", "--shard", f"{number}/5")
    assert sorted(started(suite)) == ["a", "b", "c", "d", "new1", "new2"]


def test_a_shard_tells_the_other_shards_tests_from_those_not_selected(suite):
    done = suite.sooner("run", "-s", "fastest", "--budget", "2tests", "--shard", "1/2")
    assert done.stdout.endswith("; 1 in other shards; 2 not selected\n")


@pytest.mark.threads
def test_a_strategy_reorders_on_a_live_failure(project):
    start(project, {"a": "exit 1"})
    know(project, *[({name: 1 + cycle for name in "abcd"}, "ad" if cycle % 2 else "")
                    for cycle in range(6)])
    options = ("-s", "codynaq", "--set", "codynaq.base=given")
    assert project.ids(*options) == ["a", "b", "c", "d"]
    project.sooner("run", *options, status=1)
    assert started(project)[:2] == ["a", "d"]


@pytest.mark.parametrize("command", ["sh run.sh", "sh run.sh $1"])
def test_names_are_never_shell_syntax(project, command):
    names = ["$(touch made)", "a  b; c", "*", "'\""]
    start(project, {name: case("a") for name in names})
    project.sooner("run", "--set", f"runner.run={command}")
    assert sorted(started(project)) == sorted([*names, *"abcd"])
    assert project.git("status", "--porcelain") == ""


def test_results_belong_to_the_commit_only_in_a_clean_tree(project):
    start(project, {"a": case("a", "exit 1")}, tag="v1")
    project.sooner("collect")
    edit(project, "a")
    project.commit({}, "v2")
    project.write({"notes": ""})
    project.sooner("run", status=1)
    assert project.json("eval", "v1..v2", "-s", "given")["strategies"][0]["apfd"] is None
    project.write({"notes": None})
    project.sooner("run", status=1)
    assert project.json("eval", "v1..v2", "-s", "given")["strategies"][0]["apfd"] is not None
