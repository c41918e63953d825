import csv
import io

import pytest
from calculator import SECONDS, SOURCE, edited
from project import junit

CLIP = ("return LIMIT;", "return LIMIT - 1;")
NO_TWICE = ("int twice(int a)\n{\n    return a * 2;\n}\n", "")


def counts(report):
    return {test["id"]: (test["c"], test["d"], test["u"]) for test in report["tests"]}


@pytest.fixture
def changed(calc):
    calc.commit(edited(CLIP, NO_TWICE), tag="v2")
    return calc


def test_counts_and_covprofit_on_paper(changed):
    report = changed.json("rank", "v1..v2", "-s", "combined")
    assert counts(report) == {
        "broad": (1, 1, 1), "doubles": (0, 1, 1), "clips": (1, 0, 0), "adds": (0, 0, 1)}
    assert [test["covprofit"] for test in report["tests"]] == [7 / 8, 7 / 8, 1, 1]
    assert (report["from_name"], report["strategy"]) == ("v1", "combined")
    assert report["settings"]["kernel.lambda"] == 0.9


@pytest.mark.parametrize("strategy, order", [
    ("total", "broad doubles adds clips"),
    ("churn", "clips broad doubles adds"),
    ("unchanged", "adds doubles broad clips"),
    ("combined", "broad doubles clips adds"),
    ("additional", "broad doubles clips adds"),
    ("given", "broad adds clips doubles"),
    ("fastest", "adds clips doubles broad"),
])
def test_orders_on_paper(changed, strategy, order):
    assert changed.ids("v1..v2", "-s", strategy) == order.split()


@pytest.mark.parametrize("granularity, expected", [
    ("statement", {"clips": 1, "broad": 0}), ("file", {"clips": 1, "broad": 1, "adds": 1})])
def test_granularity(calc, granularity, expected):
    calc.write(edited(CLIP))
    report = counts(calc.json("--set", f"churn.granularity={granularity}", "rank"))
    assert {test: report[test][0] for test in expected} == expected


@pytest.mark.parametrize("budget, selected", [
    ("7s", "adds clips doubles"), ("9s", "adds clips doubles"), ("10s", "broad clips"),
    ("100%", "broad adds clips doubles"), ("2tests", "broad clips"),
    ("50%cov", "broad"), ("100%cov", "broad adds clips"), ("1ms", ""),
])
def test_a_budget_skips_what_does_not_fit(changed, budget, selected):
    assert changed.ids("v1..v2", "-s", "given", "--budget", budget) == selected.split()
    assert len(changed.json("rank", "v1..v2", "--budget", budget)["tests"]) == len(SECONDS)


def test_shards_part_the_selection_evenly(changed):
    parts = [changed.ids("v1..v2", "-s", "given", "--shard", f"{i}/2") for i in (1, 2)]
    assert parts == [["broad"], ["adds", "clips", "doubles"]]
    changed.sooner("rank", "--shard", "3/2", status=2)


def test_rules(calc):
    calc.write({**edited(CLIP), "deps/app.lock": "1\n",
                ".sooner": "[rule]\n\talways = dou*\n\tnever = adds\n"})
    given = ("-s", "given", "--budget", "6s")
    assert calc.ids(*given) == ["clips", "doubles"]
    assert calc.ids(*given, "--set", "rule.suite=*.lock") == ["broad", "clips", "doubles"]
    assert calc.ids(*given, "--set", "rule.suite=*.lock", "--set", "rule.ignore=deps/") == [
        "clips", "doubles"]
    assert calc.json("churn", "--set", "rule.ignore=calc.c")["units"] == []


def test_coverage_is_carried_through_moves_and_reformatting(calc):
    clip = SOURCE[SOURCE.index("int clip"):SOURCE.index("int twice")]
    rest = "/* moved down */\n\n\n" + SOURCE.replace(clip, "").replace("a + b", "a\n\t\t+ b")
    fresh = "int fresh(int a)\n{\n\treturn a / 3;\n}\n"
    calc.commit({"calc.c": None, "src/math.c": rest + fresh, "src/clip.c": clip}, tag="v2")
    calc.commit({"src/clip.c": clip.replace(*CLIP),
                 "src/math.c": rest + fresh.replace("/ 3", "/ 4")}, tag="v3")
    report = calc.json("rank", "v2..v3")
    assert counts(report) == {
        "broad": (1, 0, 2), "adds": (0, 0, 1), "clips": (1, 0, 0), "doubles": (0, 0, 2)}
    assert report["coverage"]["age_commits"] == 1
    units = {unit["name"]: unit for unit in calc.json("churn", "v2..v3")["units"]}
    assert (units["clip"]["tests"], units["clip"]["edits"][0]["tests"]) == (2, 1)
    assert (units["fresh"]["reach"], units["fresh"]["tests"]) == ("unmeasured", None)


def test_what_coverage_cannot_see_is_unknown_not_zero(calc):
    calc.write({**edited(("LIMIT 10", "LIMIT 11"), ("-a", "~a")), "notes.txt": "x\n"})
    report = calc.json("churn")
    units = {unit["name"]: unit for unit in report["units"]}
    assert (units["spare"]["reach"], units["spare"]["tests"]) == ("uncovered", 0)
    assert (units["LIMIT"]["reach"], units["LIMIT"]["tests"]) == ("outside", None)
    assert [mention["name"] for mention in units["LIMIT"]["mentions"]] == ["clip"]
    assert report["other_files"] == ["notes.txt"]


def test_a_test_seen_since_the_coverage_joins_the_suite(calc):
    calc.commit({"a.txt": "1"})
    calc.sooner("import", calc.report("later.xml", junit({"novel": 3})))
    tests = {test["id"]: test for test in calc.json("rank")["tests"]}
    assert set(tests) == {*SECONDS, "novel"}
    assert (tests["novel"]["c"], tests["novel"]["seconds"]) == (None, 3)


def test_results_alone_make_a_suite(project):
    project.commit({"calc.c": SOURCE})
    assert "sooner collect" in project.sooner("rank", status=3).stderr
    project.sooner("import", project.report("r.xml", junit(SECONDS, failing={"clips"})))
    assert project.ids("-s", "recent")[0] == "clips"
    assert "needs coverage" in project.sooner("rank", "-s", "total").stderr


def test_names_stay_text(project):
    project.commit({"calc.c": SOURCE})
    project.sooner("import", project.report("h.csv", "cycle,test,duration,verdict\n"
                                            '1,"=1+1,x",1,0\n1,a\x1b[2Jb,1,0\n'))
    assert "\x1b" not in project.sooner("rank").stdout
    rows = csv.DictReader(io.StringIO(project.sooner("rank", "--format", "csv").stdout))
    assert {row["id"] for row in rows} == {"'=1+1,x", "a\x1b[2Jb"}
    assert set(project.ids()) == {"=1+1,x", "a\x1b[2Jb"}


def test_eval_scores_stored_failures_that_no_strategy_sees(changed):
    before = changed.ids("v1..v2", "-s", "recent")
    assert changed.json("eval", "v1..v2", "-s", "given")["strategies"][0]["apfd"] is None
    changed.sooner("import", changed.report("v2.xml", junit(SECONDS, failing={"clips"})))
    assert changed.ids("v1..v2", "-s", "recent") == before
    for scope in ("v1..v2", "--all"):
        given, = changed.json("eval", scope, "-s", "given")["strategies"]
        assert given["apfd"] == pytest.approx(1 - 3 / 4 + 1 / 8)
        assert given["apfdc"] == pytest.approx(5 / 15)
        assert given["apsc"] == pytest.approx(1 - 10 / (4 * 8) + 1 / 8)
        assert (given["first_failure_position"], given["first_failure_seconds"]) == (3, 11)


def test_eval_takes_a_table_of_faults(changed):
    faults = changed.report("faults.csv", "fault,test\nA,doubles\nA,adds\nB,doubles\nC,gone\n")
    done = changed.sooner("eval", "v1..v2", "-s", "given", "--faults", faults, "--format", "csv")
    assert float(next(csv.DictReader(io.StringIO(done.stdout)))["apfd"]) == 1 - 6 / 8 + 1 / 8
    assert "1 of the faults" in done.stderr
    strangers = changed.report("none.csv", "fault,test\nA,gone\n")
    assert "'gone'" in changed.sooner("eval", "v1..v2", "--faults", strangers, status=3).stderr


def test_results_of_later_commits_stay_hidden_whatever_their_dates(changed):
    before = changed.ids("v1..v2", "-s", "recent")
    changed.commit({"a.txt": "1"})
    changed.sooner("import", "--date", "2001-01-01",
                   changed.report("r.xml", junit(SECONDS, failing={"doubles"})))
    assert changed.ids("v1..v2", "-s", "recent") == before
    assert changed.ids("-s", "recent")[0] == "doubles" != before[0]


def test_results_of_an_older_branch_teach(calc):
    calc.git("checkout", "-q", "-b", "side")
    calc.commit({"a.txt": "1"})
    calc.sooner("import", calc.report("r.xml", junit({"doubles": 4, "own": 1}, {"doubles"})))
    calc.git("checkout", "-q", "main")
    calc.commit(edited(CLIP))
    assert calc.ids("v1..HEAD", "-s", "recent") == ["doubles", "broad", "adds", "clips"]
