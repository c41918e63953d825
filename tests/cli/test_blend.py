"""blend with each kind of knowledge alone and together, and explain."""
import pytest
from calculator import COVERAGE, SECONDS, SOURCE, edited
from project import junit, lcov

CLIP = ("return LIMIT;", "return LIMIT - 1;")
FREE = ("--set", "blend.cost=0")
TESTS = """\
void test_adds(void)
{
    check(add(1, 2) == 3);
}

void test_clips(void)
{
    check(clip(99) == 10);
}

void test_doubles(void)
{
    check(twice(spareValue) == 4);
}
"""


def reasons(project, test, *args):
    return [reason["text"] for reason in project.json("explain", "--test", test, *args)["reasons"]]


def test_the_one_test_that_runs_the_edit_comes_first(calc):
    calc.write(edited(CLIP))
    assert calc.json("rank")["strategy"] == "blend"
    assert calc.ids()[0] == "clips"
    said = reasons(calc, "clips")
    assert said[0].startswith("covers 1 changed statement in clip (")
    assert said[0].endswith("that no other test reaches")
    assert said[-1] == "takes 2.0 s"
    assert "enters 1 changed unit but runs no changed statement" in reasons(calc, "broad")


def test_a_rename_pulls_less_than_a_condition(calc):
    calc.write(edited(("int a, int b", "int x, int b"), ("a + b", "x + b"),
                      ("a > LIMIT", "a >= LIMIT")))
    assert calc.ids(*FREE)[0] == "clips"
    assert set(calc.ids(*FREE, "--set", "blend.words=0")[:2]) == {"clips", "broad"}


def test_a_changed_constant_is_followed_to_its_uses_in_other_files(project):
    project.commit({"limit.h": "#define LIMIT 10\n", "calc.c": "\n" + SOURCE.partition("\n")[2]})
    project.sooner("import", project.report("c.info", lcov(COVERAGE)))
    project.write({"limit.h": "#define LIMIT 11\n"})
    assert project.ids()[:2] == ["clips", "broad"]
    assert project.ids() == [test["id"] for test in project.json("rank")["tests"]]
    assert reasons(project, "clips")[0].startswith("runs code that mentions LIMIT (changed")


@pytest.fixture
def listed(project):
    """Only a list of tests, and their source."""
    project.commit({"calc.c": SOURCE, "tests/all.c": TESTS}, tag="v1")
    project.sooner("import", project.report("r.xml", junit(dict.fromkeys(SECONDS, 1))))
    return project


def test_words_alone(listed):
    listed.write(edited(("return -a;", "return -a + spare_values;")))
    assert listed.ids()[0] == "doubles"
    assert "spare" in next(text for text in reasons(listed, "doubles") if "shares words" in text)
    assert listed.ids("--set", "blend.words=0") == list(SECONDS)


def test_an_edited_test_runs_early(listed):
    listed.write({"tests/all.c": TESTS.replace("== 10", "== 11"),
                  **edited(("return -a;", "return -a + spare_values;"))})
    assert listed.ids()[0] == "clips"
    assert "is itself edited by the change" in reasons(listed, "clips")
    assert "is itself edited by the change" not in reasons(listed, "adds")


def test_new_tests_and_last_failures_run_early_whatever_they_cover(calc):
    calc.commit({"a.txt": "1"})
    calc.sooner("import", calc.report("r.xml", junit({**SECONDS, "novel": 1}, failing={"doubles"})))
    calc.write(edited(CLIP))
    assert set(calc.ids(*FREE)[:2]) == {"novel", "doubles"}
    assert calc.ids(*FREE)[2] == "clips"
    assert "failed in its last run (1 of 2 in all)" in reasons(calc, "doubles")


def test_cost_trades_chance_for_time(project):
    project.commit({"calc.c": SOURCE})
    hits = {"slow": {"calc.c": [5]}, "quick": {"calc.c": [5, 10, 12, 17]}}
    project.sooner("import", project.report("c.info", lcov(hits)),
                   project.report("r.xml", junit({"slow": 100, "quick": 1})))
    project.write(edited(("a + b", "a - b")))
    assert project.ids(*FREE) == ["slow", "quick"]
    assert project.ids() == ["quick", "slow"]


@pytest.mark.parametrize("name", ["adds[{}]", "adds_{}"])
def test_many_tests_of_one_change_do_not_crowd_out_another(project, name):
    project.commit({"calc.c": SOURCE})
    hits = {name.format(i): {"calc.c": [5]} for i in range(30)}
    hits.update({f"doubles_{i}": {"calc.c": [17]} for i in range(100)})
    project.sooner("import", project.report("c.info", lcov(hits)))
    project.write(edited(("a + b", "a - b"), ("a * 2", "a + 2")))
    assert any(test.startswith("doubles") for test in project.ids()[:3])


def test_a_slow_user_of_a_changed_table_is_not_buried_by_quick_tests(project):
    source = 'const char *names[] = {"old"};\nconst char *name(int i) { return names[i]; }\n'
    project.commit({"a.c": source + "int other(void) { return 1; }\n"})
    users, others = ["slow", "quick_a", "quick_b"], [f"other_{i}" for i in range(50)]
    hits = {test: {"a.c": [2 if test in users else 3]} for test in users + others}
    project.sooner("import", project.report("c.info", lcov(hits)),
                   project.report("r.xml", junit({**dict.fromkeys(hits, 0.01), "slow": 5})))
    project.write({"a.c": (project.path / "a.c").read_text().replace("old", "new")})
    assert sorted(project.ids()[:3]) == sorted(users)


def test_passing_neighbours_do_not_bury_a_test_that_runs_the_edit(project):
    users, others = [f"user{i}" for i in range(9)], [f"other{i:02}" for i in range(60)]
    project.commit({"calc.c": SOURCE, "list": "\n".join(users + others),
                    ".sooner": "[runner]\nlist = cat list\nrun = true\n"})
    hits = {test: {"calc.c": [5 if test in users else 17]} for test in users + others}
    project.sooner("import", project.report("c.info", lcov(hits)),
                   project.report("r.xml", junit({test: 4 if test in users else 0.001
                                                  for test in hits})))
    project.write(edited(("a + b", "a - b")))
    ran = [line.split()[-1] for line in project.sooner("run").stdout.splitlines()
           if line.startswith("pass ")]
    assert sorted(ran[:9]) == users


def test_references_find_the_tests_that_take_a_cached_result(project):
    source = "@cache\ndef table():\n    return 1\ndef lookup():\n    return table()\n"
    names = ["test_first", "test_unrelated", "test_later"]
    project.commit({"lib.py": source, "test_all.py": (
        "import lib\ndef test_first():\n    lib.lookup()\ndef test_unrelated():\n    pass\n"
        "def test_later():\n    lib.lookup()\n")})
    lines = dict(zip(names, [{"lib.py": [3, 5]}, {"test_all.py": [5]}, {"lib.py": [5]}]))
    project.sooner("import", project.report("c.info", lcov(lines)))
    project.write({"lib.py": source.replace("1", "2")})
    assert project.ids() == ["test_first", "test_later", "test_unrelated"]
    assert "is estimated to reach the change: test_later → lookup → table" \
        in reasons(project, "test_later")


def test_further_parameter_sets_fade(project):
    project.commit({"calc.c": SOURCE})
    hits = {f"adds[{i}]": {"calc.c": [5]} for i in range(30)}
    project.sooner("import", project.report("c.info", lcov({**hits, "all": {"calc.c": [5, 17]}})))
    project.write(edited(("a + b", "a - b")))
    assert project.ids("--set", "blend.words=0").index("all") == 5


def test_rules_move_tests(calc):
    calc.write({**edited(CLIP), "data/rates.csv": "1\n", ".sooner": (
        "[rule]\nalways = broad\nnever = clips\nraise = data/*.csv -> dou*\n")})
    assert calc.ids(*FREE) == ["broad", "doubles", "adds"]
    assert calc.json("rank")["tests"][-1]["id"] == "clips"
    assert "is raised by rule.raise, as data/rates.csv changed" in reasons(calc, "doubles")


def test_a_slow_test_that_a_rule_raises_is_not_buried_by_quick_tests(project):
    project.commit({"calc.c": SOURCE, ".sooner": "[rule]\nraise = data/*.csv -> slow\n"})
    seconds = {**{f"quick_{i}": 0.01 for i in range(30)}, "slow": 50}
    project.sooner("import", project.report("r.xml", junit(seconds)))
    project.write({"data/rates.csv": "1\n"})
    assert project.ids()[0] == "slow"


def test_explain_finds_a_test_by_a_unique_part_of_its_name(calc):
    calc.write(edited(CLIP))
    report = calc.json("explain", "--test", "oubl", "-s", "total")
    assert (report["id"], report["rank"]) == ("doubles", 2)
    assert "3 tests have 's'" in calc.sooner("explain", "--test", "s", status=3).stderr
    assert "no test 'zzz'" in calc.sooner("explain", "--test", "zzz", status=3).stderr
    calc.sooner("explain", status=2)
