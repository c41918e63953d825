"""What rank says of a selection: blind spots, gates, the least time, and past failing runs."""
import pytest
from calculator import COVERAGE, SECONDS, edited
from project import junit, lcov

ADD = ("a + b", "a - b")
CLIP_HIGH = ("return LIMIT;", "return LIMIT - 1;")
TWICE = ("a * 2", "a * 3")
SPARE = ("return -a;", "return a + 1;")
LIMIT = ("LIMIT 10", "LIMIT 11")
ADDED = ("int spare", "void wait(void)\n{\n\twhile (busy())\n\t\tpause();\n}\n\nint spare")


def blind(project, *args):
    groups = project.json("rank", *args)["blind_spots"]
    return {group["kind"]: [(spot["path"], spot["line"], spot["name"]) for spot in group["spots"]]
            for group in groups}


def import_cycles(project, cycles):
    """Each is the failing tests of one run without a commit, of the tests a, b, c and d."""
    rows = "".join(f"{number},{test},1,{'fail' if test in failing else 'pass'}\n"
                   for number, failing in enumerate(cycles) for test in sorted({*"abcd", *failing}))
    project.commit({"notes": "one"})
    project.commit({"notes": "two"})
    project.sooner("import", project.report("ci.csv", "cycle,test,duration,verdict\n" + rows))


def test_each_kind_of_change_has_its_own_blind_spot(calc):
    calc.commit({**edited(ADD, SPARE, LIMIT, ADDED), "table.json": "{}"})
    assert blind(calc) == {
        "uncovered": [("calc.c", 28, "spare")], "new": [("calc.c", 20, "wait")],
        "outside": [("calc.c", 1, "LIMIT")], "unmeasured": [("table.json", None, None)]}


def test_an_uncovered_statement_in_a_covered_function_is_found(project):
    source = "int f(int a)\n{\n\tif (a)\n\t\treturn 1;\n\treturn 2;\n}\n"
    project.commit({"f.c": source})
    project.sooner("import", project.report("c.info", lcov({"t": {"f.c": [3, 5]}})))
    project.write({"f.c": source.replace("1;", "7;").replace("2;", "8;")})
    assert blind(project) == {"uncovered": [("f.c", 4, "f")], "guessed": [(None, None, "t")]}
    selection = project.json("rank")["selection"]
    assert (selection["changes"], selection["reachable_changes"]) == (2, 1)


def test_text_puts_blind_spots_before_the_figures_and_the_tests(calc):
    calc.write(edited(ADD, CLIP_HIGH, SPARE))
    text = calc.sooner("rank", "-s", "fastest", "--budget", "1s").stdout
    parts = ["calc.c:22 spare", "1 of 4 tests, 1.0 s of 15.0 s (7%)",
             "reaches 1 of 2 reachable changes (50%), 33% of all 3",
             "3 tests, 14.0 s; 3 of them run changed code; only they reach 1 change",
             "3.0 s (2 tests) reaches every reachable change", "doubles"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "Blind spots" not in calc.sooner("rank").stdout


def test_lists_hold_only_tests_and_together_the_whole_suite(calc):
    calc.write(edited(SPARE))
    options = ("-s", "fastest", "--budget", "3s")
    done = calc.sooner("rank", *options, "--format", "ids")
    assert done.stdout == "adds\nclips\n"
    assert "1 change that no test runs" in done.stderr
    assert calc.ids(*options, "--rest") == ["doubles", "broad"]


def test_the_least_time_is_not_the_fewest_tests(calc):
    calc.write(edited(ADD, CLIP_HIGH, TWICE))
    least = calc.json("rank")["least_time"]
    assert (least["seconds"], least["exact"]) == (6, True)
    assert sorted(least["ids"]) == ["clips", "doubles"]


def test_a_gate_stops_only_on_its_own_kind(calc):
    calc.write(edited(ADD))
    calc.sooner("rank", "--fail-on", "uncovered,stale,new,outside,unmeasured,aged,unknown,guessed")
    calc.write(edited(SPARE))
    calc.sooner("rank", "--fail-on", "stale,unmeasured")
    done = calc.sooner("rank", "--fail-on", "stale", "--fail-on", "uncovered", "--format", "ids",
                       status=1)
    assert sorted(done.stdout.split()) == sorted(SECONDS)
    assert "--fail-on uncovered: 1 change that no test runs" in done.stderr


def test_coverage_is_stale_past_its_greatest_age(calc):
    calc.commit(edited(TWICE))
    calc.commit(edited(TWICE, CLIP_HIGH))
    calc.write(edited(TWICE, CLIP_HIGH, ADD))
    assert list(blind(calc, "HEAD", "--set", "coverage.max-age=2")) == ["aged"]
    calc.sooner("rank", "HEAD", "--set", "coverage.max-age=2", "--fail-on", "stale")
    done = calc.sooner("rank", "HEAD", "--set", "coverage.max-age=1", "--fail-on", "stale",
                       status=1)
    assert "stale coverage from v1, 2 commits old; 2 units changed since" in done.stdout


@pytest.mark.parametrize("kind", ["uncovered", "stale", "aged", "unmeasured"])
def test_no_coverage_at_all_passes_no_gate(project, kind):
    project.commit(edited(), tag="v1")
    project.sooner("import", project.report("v1.xml", junit(SECONDS)))
    project.write(edited(ADD))
    project.sooner("rank", "--fail-on", kind, status=1)


@pytest.mark.parametrize("args, message", [
    (["--fail-on", "uncoverd"], "not 'uncoverd'"), (["--fail-on", ""], "--fail-on takes"),
    (["--confidence", "95"], "is no confidence"), (["--confidence", "100%"], "is no confidence"),
    (["--confidence", "95%", "--budget", "1m"], "only one"), (["--rest"], "--format ids"),
])
def test_wrong_usage_is_named(calc, args, message):
    assert message in calc.sooner("rank", *args, status=2).stderr


def test_markdown_keeps_names_as_text(project):
    project.commit({"notes": "one"})
    project.commit({"[x](y).txt": "two"})
    table = "cycle,test,duration,verdict\n1,`a``<b>,1,pass\n1,</details>*c*,5,pass\n"
    project.sooner("import", project.report("ci.csv", table))
    text = project.sooner("rank", "--budget", "2s", "--format", "markdown",
                          "--set", "rule.suite=*.txt").stdout
    assert "1. ``` `a``<b> ```\n2. `</details>*c*`\n" in text
    assert r"\[x\](y).txt calls for the whole suite" in text
    assert text.index("Blind spots") < text.index("Selection")


def test_a_past_run_is_ranked_without_its_own_or_later_results(project):
    # Each test fails in turn, so the latest failure is always the wrong guess but in the last run.
    import_cycles(project, ["", "b", "c", "d", "d"])
    history = project.json("rank", "-s", "recent", "--budget", "1tests")["history"]
    assert (history["failing_runs"], history["caught_runs"]) == (4, 1)
    assert history["runs_without_commit"] == 4
    assert history["curve"][-1] == {"time_share": 1, "caught_share": 1}
    assert project.json("rank", "-s", "recent", "--budget", "1tests", "--trials", "2")["history"][
        "caught_share"] == 0.5


def test_rules_hold_in_past_runs_too(project):
    import_cycles(project, ["", "d", "d"])
    options = ("rank", "-s", "given", "--budget", "25%")
    assert project.json(*options)["history"]["caught_runs"] == 0
    assert project.json(*options, "--set", "rule.always=d")["history"]["caught_runs"] == 2


@pytest.mark.parametrize("strategy", ["blend", "combined", "rocket", "retecs"])
def test_past_selections_are_those_that_rank_made_then(calc, strategy):
    options = ("-s", strategy, "--budget", "30%")
    caught = failures = 0
    changes = [(ADD, ["adds"]), (TWICE, ["doubles", "broad"]), (None, ["doubles"]),
               (CLIP_HIGH, ["clips"]), (SPARE, ["fresh"]), (ADD, ["adds", "fresh"])]
    for number, (change, failing) in enumerate(changes):
        if change:
            calc.commit(edited(change))
        found = len(set(calc.ids(*options)) & set(failing))
        caught, failures = caught + (found > 0), failures + found
        seconds = {**SECONDS, **{test: 3 / (number + 1) for test in failing}}
        calc.sooner("import", calc.report(f"{number}.xml", junit(seconds, failing)))
        history = calc.json("rank", *options)["history"]
        assert (history["failing_runs"], history["caught_runs"], history["caught_failures"],
                history["runs_without_commit"]) == (number + 1, caught, failures, 0)
    assert 0 < caught < len(changes)


def test_confidence_needs_enough_failing_runs(project):
    import_cycles(project, ["", *"b" * 18])
    done = project.sooner("rank", "--confidence", "95%", "--format", "ids", status=3)
    assert done.stdout == ""
    assert "too little history: a confidence of 95% needs 19 failing runs" in done.stderr


@pytest.mark.parametrize("strategy, confidence, budget", [
    ("given", "95%", "75%"), ("given", "0.9", "50%"), ("rocket", "80%", "25%")])
@pytest.mark.threads
def test_confidence_picks_the_least_budget_that_did(project, strategy, confidence, budget):
    import_cycles(project, ["", *"b" * 18, "c"])
    assert project.json("rank", "-s", strategy, "--confidence", confidence)["budget"] == budget


def test_confidence_is_refused_where_new_tests_found_the_failures(project):
    import_cycles(project, ["", "x", "y", "z", "a"])
    assert "no budget gives" in project.sooner("rank", "--confidence", "50%", status=3).stderr


def test_data_and_lock_files_are_named_but_prose_is_not(calc):
    data = ["CMakeLists.txt", "NEWS.json", "poetry.lock", "requirements.txt", "tests/input.md"]
    prose = [".sooner", "LICENSE", "README.md", "docs/guide.rst", "CHANGES.txt"]
    calc.commit(dict.fromkeys(data + prose, "# text\n"))
    assert blind(calc) == {"unmeasured": [(path, None, None) for path in data]}
    assert f"not compared as code: {', '.join(data)}\n" in calc.sooner("rank").stdout
    assert "poetry.lock" in calc.sooner("rank", "--format", "ids").stderr


def test_a_test_that_always_skips_is_no_blind_spot(calc):
    report = '<testsuite><testcase name="elsewhere"><skipped/></testcase></testsuite>'
    calc.sooner("import", calc.report("skip.xml", report))
    calc.write(edited(ADD))
    assert "elsewhere" in calc.ids()
    assert blind(calc) == {}


def test_a_recording_of_the_newer_side_alone_gives_durations(project):
    project.commit(edited(), tag="v1")
    project.commit(edited(ADD), tag="v2")
    project.sooner("import", project.report("v2.info", lcov(COVERAGE)),
                   project.report("v2.xml", junit(SECONDS)))
    tests = project.json("rank", "v1..v2", "--fail-on", "guessed")["tests"]
    assert {test["id"]: test["seconds"] for test in tests} == SECONDS


def test_a_damaged_commit_is_an_error_and_not_a_missing_one(calc):
    calc.commit(edited(ADD))
    commit = calc.git("rev-parse", "v1^{commit}").strip()
    damaged = calc.path / ".git" / "objects" / commit[:2] / commit[2:]
    damaged.unlink()
    damaged.write_bytes(b"damaged")
    table = calc.report("ci.csv", f"cycle,commit,test,duration,verdict\n1,{commit[:9]},a,1,pass\n")
    assert "cannot read" in calc.sooner("import", table, status=3).stderr
    assert "cannot read" in calc.sooner("status", status=3).stderr
