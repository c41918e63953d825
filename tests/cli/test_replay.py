"""sooner replay, on histories small enough to score on paper."""
import csv
import io

import pytest

HISTORY_STRATEGIES = [
    "blend", "given", "random", "fastest", "recent", "rocket", "rocket-ema", "windows", "bloom",
    "retecs", "retecs-tableau", "sorting", "weighting", "codynaq", "codynaq-double",
    "codynaq-flexi"]


def store(folder, cycles):
    """Takes {cycle: {test: (seconds, failed)}}."""
    text = io.StringIO()
    rows = [[cycle, test, seconds, "failed" if failed else "passed"]
            for cycle, tests in cycles.items() for test, (seconds, failed) in tests.items()]
    csv.writer(text).writerows([["cycle", "test", "duration", "verdict"], *rows])
    folder.sooner("--db", "h.db", "import", folder.report("history.csv", text.getvalue()))


def lasting_failure(cycle_count):
    """The last of four tests always fails."""
    tests = {"a": (1, False), "b": (2, False), "c": (3, False), "d": (4, True)}
    return {cycle: tests for cycle in range(1, cycle_count + 1)}


def replay(folder, *args, **options):
    return folder.sooner("--db", "h.db", "replay", *args, **options)


def report(folder, *args):
    return folder.json("--db", "h.db", "replay", *args)


def test_scores_match_the_definitions(folder):
    store(folder, {1: {"a": (1, False)}, 2: lasting_failure(1)[1]})
    found = report(folder, "-s", "given")
    assert (found["cycles"], found["failing_cycles"], found["budget"]) == (2, 1, None)
    [given] = found["strategies"]
    assert [given[key] for key in ("apfd", "apfdc", "napfd", "first_failure_seconds")] == \
        pytest.approx([0.125, 0.2, 0.125, 10])
    assert given["clearly_behind"] is None


@pytest.mark.threads
def test_the_default_is_every_strategy_that_needs_no_coverage(folder):
    store(folder, lasting_failure(3))
    assert [row["name"] for row in report(folder)["strategies"]] == HISTORY_STRATEGIES
    rows = csv.DictReader(io.StringIO(replay(folder, "--format", "csv").stdout))
    assert [row["name"] for row in rows] == HISTORY_STRATEGIES
    assert "false-positive rate" in replay(folder).stdout
    assert "churn needs coverage" in replay(folder, "-s", "churn").stderr


def test_text_puts_the_best_first_and_says_what_may_be_noise(folder):
    store(folder, lasting_failure(20))
    lines = replay(folder, "-s", "given,recent,sorting").stdout.splitlines()
    assert lines[0] == "20 cycles, 20 with a failure; best APFD first"
    assert [line.split()[0] for line in lines[2:]] == ["recent", "sorting", "given"]
    assert "may be noise" in lines[3] and "noise" not in lines[4]
    given, recent = report(folder, "-s", "given,recent")["strategies"]
    assert given["clearly_behind"] and 0.6 < given["behind_low"] <= given["behind_high"] <= 0.75
    assert (recent["first_gain"], recent["delayed"]) == pytest.approx((0.6, 0))


def test_orders_hold_what_ran_under_the_imported_names(folder):
    store(folder, {"night, 1": {'say "a"': (1, False), "slow": (8, True), "b,c": (1, True)}})
    found = report(folder, "-s", "given", "--budget", "50%", "--orders", "orders.csv")
    with open(folder.path / "orders.csv", newline="") as orders:
        assert list(csv.reader(orders)) == [
            ["cycle", "strategy", "test"], ["night, 1", "given", 'say "a"'],
            ["night, 1", "given", "b,c"]]
    assert (found["by"], found["budget"]) == ("napfd", "50%")
    assert found["strategies"][0]["recall"] == 0.5


def test_seeds_repeat_and_give_a_spread(folder):
    store(folder, lasting_failure(20))
    first = report(folder, "-s", "random,given", "--seeds", "5")
    assert first == report(folder, "-s", "random,given", "--seeds", "5")
    assert first["strategies"][0]["spread"] > 0.001
    assert first["strategies"][1]["spread"] == pytest.approx(0)


def test_what_is_unknown_is_said(folder):
    store(folder, {1: {"a": ("", False)}})
    done = replay(folder, "--set", "replay.overlap=true", "--set", "windows.failure=2d")
    for words in ("nothing to score", "guessed the duration", "cannot overlap", "window of time"):
        assert words in done.stderr
    assert report(folder)["strategies"][0]["apfd"] is None


def test_an_empty_database_says_what_to_do(folder):
    assert "sooner import" in replay(folder, status=3).stderr


@pytest.mark.parametrize("args, status, words", [
    (["-s", "rockit"], 2, "rocket"),
    (["--budget", "95%cov"], 2, "no changed code"),
    (["--seeds", "0"], 2, "seeds"),
    (["--by", "luck"], 2, "luck"),
    (["--set", "codynaq.base=nobody"], 2, "nobody"),
    (["--orders", "no/such/folder.csv"], 3, "folder.csv"),
])
def test_bad_requests_name_the_cause(folder, args, status, words):
    store(folder, lasting_failure(2))
    done = replay(folder, *args, status=status)
    assert words in done.stderr and not done.stdout
