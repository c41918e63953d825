"""A budget buys the right tests: it reaches what it can, and allows for what coverage misses."""
import pytest
from calculator import SECONDS, edited
from project import junit, lcov

ADD = ("a + b", "a - b")
CLIP_HIGH = ("return LIMIT;", "return LIMIT - 1;")
TWICE = ("a * 2", "a * 3")
LIMIT = ("LIMIT 10", "LIMIT 11")
NEW_FUNCTIONS = ("int spare", "int one(void)\n{\n\treturn 1;\n}\n\n"
                 "int more(int a)\n{\n\twhile (a < 9)\n\t\ta += one();\n}\n\nint spare")


@pytest.mark.parametrize("budget, selected", [
    ("5s", ["adds", "clips"]), ("6s", ["clips", "doubles"]), ("40%", ["clips", "doubles"]),
    ("7s", ["adds", "clips", "doubles"]), ("1tests", ["adds"]), ("2tests", ["clips", "doubles"])])
def test_every_change_is_reached_if_that_fits(calc, budget, selected):
    calc.write(edited(ADD, CLIP_HIGH, TWICE))
    assert calc.ids("-s", "fastest", "--budget", budget) == selected
    assert calc.ids("-s", "fastest") == ["adds", "clips", "doubles", "broad"]


def test_room_is_kept_only_for_tests_that_the_rules_allow(calc):
    calc.write(edited(TWICE))
    options = ("-s", "fastest", "--budget", "9s")
    assert calc.ids(*options, "--set", "rule.never=doubles") == ["adds", "broad"]
    assert calc.ids("-s", "fastest", "--budget", "6s", "--set", "rule.always=clips") == [
        "clips", "doubles"]


def test_an_unreached_change_is_named_with_a_test_that_reaches_it(calc):
    calc.write(edited(ADD, TWICE))
    done = calc.sooner("rank", "--budget", "3s", "--fail-on", "unreached", status=1)
    assert "calc.c:17 twice (reached by doubles)" in done.stdout
    for shard in ("1/2", "2/2"):
        calc.sooner("rank", "--budget", "4s", "--fail-on", "unreached", "--shard", shard)


@pytest.mark.parametrize("files, selected", [
    (edited(LIMIT), ["broad", "clips"]),
    (edited(NEW_FUNCTIONS, ("return LIMIT;", "return more(a);")), ["clips"]),
    (edited(NEW_FUNCTIONS, CLIP_HIGH), sorted(SECONDS)),
    ({**edited(ADD), "rates.csv": "eur,2\n"}, sorted(SECONDS)),
    ({**edited(CLIP_HIGH), "README.md": "Sums.\n"}, ["clips"]),
], ids=["constant", "called", "uncalled", "data", "prose"])
def test_a_share_of_the_changes_allows_for_what_coverage_cannot_see(calc, files, selected):
    calc.commit(files)
    assert sorted(calc.ids("--budget", "95%cov")) == selected


def test_a_rule_says_which_tests_a_data_file_needs(calc):
    calc.commit({"rates.csv": "eur,2\n"})
    assert "the change to rates.csv" in calc.sooner("rank", "--budget", "95%cov").stdout
    assert calc.ids("--budget", "95%cov", "--set", "rule.raise=*.csv -> adds") == ["adds"]


def test_a_constant_that_another_is_made_of_takes_every_test(project):
    source = "LOW = 1\nHIGH = LOW + 5\ndef f():\n    return LOW\ndef g():\n    return HIGH\n"
    project.commit({"a.py": source})
    project.sooner("import", project.report("c.info", lcov(
        {"first": {"a.py": [4]}, "second": {"a.py": [6]}})))
    project.write({"a.py": source.replace("= 1", "= 2")})
    assert sorted(project.ids("--budget", "95%cov")) == ["first", "second"]
    project.write({"a.py": source.replace("5", "6")})
    assert project.ids("--budget", "95%cov") == ["second"]


def test_a_share_of_the_changes_takes_tests_without_coverage(calc):
    calc.sooner("import", calc.report("more.xml", junit({**SECONDS, "unmeasured": 50})))
    calc.write(edited(CLIP_HIGH))
    assert sorted(calc.ids("--budget", "95%cov")) == ["clips", "unmeasured"]


def test_one_estimate_follows_recent_durations(project):
    project.commit({"notes": "one"})
    project.commit({"notes": "two"})
    rows = "".join(f"{n},slowed,{1 if n < 50 else 100},pass\n{n},steady,20,pass\n"
                   for n in range(60))
    project.sooner("import", project.report("ci.csv", "cycle,test,duration,verdict\n" + rows))
    seconds = {test["id"]: test["seconds"] for test in project.json("rank")["tests"]}
    assert seconds == pytest.approx({"slowed": 100 - 99 * 0.7 ** 10, "steady": 20})
    text = project.sooner("explain", "--test", "slowed").stdout
    assert "takes 1m 37s" in text and "/ 97.2 s" in text
    assert project.ids("--budget", "30s") == ["steady"]
    # The mean, 17.5 s, still orders the baseline.
    assert project.ids("-s", "fastest") == ["slowed", "steady"]


@pytest.mark.parametrize("seconds, budget, reaching", [
    (0.4, "25%", ["quicker"]), (0.4, "0%", []), (0.4, "100ms", []), (1, "10%", [])])
def test_a_share_that_would_reach_nothing_is_overdrawn_by_a_moment(project, seconds, budget,
                                                                   reaching):
    project.commit({"a.py": "def f():\n    return 1\ndef g():\n    return 2\n"})
    project.sooner("import", project.report("c.info", lcov(
        {"slower": {"a.py": [2]}, "quicker": {"a.py": [2]}, "other": {"a.py": [4]}})),
        project.report("r.xml", junit({"slower": seconds + 0.1, "quicker": seconds,
                                       "other": 0.01})))
    project.write({"a.py": "def f():\n    return 3\ndef g():\n    return 2\n"})
    assert [test for test in project.ids("--budget", budget) if test != "other"] == reaching
