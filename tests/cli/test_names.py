"""Names that stand for several tests, and names on their way from reports back to runners."""
import pytest
from project import junit, lcov

CODE = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"


def results(project, text, *args):
    project.sooner("import", *args, project.report("results.xml", text))


def cases(*rows):
    return "<testsuite>" + "".join(
        f'<testcase classname="{scope}" name="{name}" time="1"/>' for scope, name in rows
    ) + "</testsuite>"


def reasons(project, test):
    return [reason["text"] for reason in project.json("explain", "--test", test)["reasons"]]


@pytest.fixture
def split(project):
    """The entry "unit" was recorded whole, and then the runner listed its two cases."""
    project.commit({"lib.py": CODE})
    project.sooner("import", project.report("lcov.info", lcov(
        {"unit": {"lib.py": [2]}, "other": {"lib.py": [6]}})))
    results(project, junit({"unit": 8, "other": 1}, failing=["unit"]))
    project.commit({".sooner": "[runner]\nlist = echo other unit/A.x unit/A.y | xargs -n 1\n"
                               "run = true\n"})
    project.sooner("run", "--budget", "0tests", "--set", "rule.never=*")
    project.write({"lib.py": CODE.replace("return 1", "return 10")})
    return project


def test_cases_inherit_what_was_stored_for_their_entry(split):
    tests = {test["id"]: (test["c"], test["seconds"]) for test in split.json("rank")["tests"]}
    assert tests == {"unit/A.x": (1, 4), "unit/A.y": (1, 4), "other": (0, 1)}
    assert "failed in its last run (1 of 1 in all)" in reasons(split, "unit/A.y")


def test_an_entry_names_its_cases_in_rules_and_explain(split):
    assert split.ids("--set", "rule.never=unit") == ["other"]
    assert split.json("explain", "--test", "unit")["id"] == "unit/A.x"


def test_cases_run_in_the_place_of_an_entry_that_alone_is_known(project):
    project.commit({".sooner": "[runner]\nlist = echo slow/x slow/y quick/x | xargs -n 1\n"
                               "run = true\n"})
    results(project, junit({"slow": 90, "quick": 1}))
    report = project.json("run", "--budget", "25%")
    assert [(test["id"], test["new"]) for test in report["tests"]] == [("quick/x", False)]
    assert report["stale"] == 0


def test_an_entry_checks_a_change_only_if_all_its_cases_ran(project):
    project.commit({"a.py": "def f():\n    return 1\n",
                    ".sooner": "[runner]\nlist = echo unit/x unit/y | xargs -n 1\nrun = true\n"})
    project.sooner("import", project.report("c.info", lcov({"unit": {"a.py": [2]}})))
    project.write({"a.py": "def f():\n    return 2\n"})
    project.sooner("run", "--fail-on", "unreached", "--budget", "1tests", status=1)


def test_a_rule_leaves_out_one_case_of_an_entry_that_alone_is_known(project):
    project.commit({".sooner": "[runner]\nlist = echo unit/x unit/y | xargs -n 1\nrun = true\n"})
    results(project, junit({"unit": 1}))
    report = project.json("run", "--set", "rule.never=unit/y")
    assert [test["id"] for test in report["tests"]] == ["unit/x"]


def test_a_name_that_is_seen_beside_longer_ones_is_a_test_of_its_own(project):
    project.commit({"lib.py": CODE})
    results(project, junit({"a": 1, "a/b": 1}))
    project.commit({})
    assert sorted(project.ids()) == ["a", "a/b"]


def test_a_folder_is_no_entry(project):
    project.commit({"lib.py": CODE})
    results(project, junit({"tests/test_a.py::test_b": 1, "tests/c.sh": 1}))
    project.commit({})
    assert len(project.ids("--set", "rule.never=tests")) == 2


def test_one_title_in_two_files_is_two_tests(project):
    project.commit({"a/form.test.js": "// Form submits\n", "b/form.test.js": "// Form submits\n"})
    rows = "".join(f'<testcase classname="Form submits" name="Form submits" time="{seconds}" '
                   f'file="{folder}/form.test.js"/>' for folder, seconds in (("a", 9), ("b", 1)))
    results(project, f"<testsuite>{rows}</testsuite>")
    project.commit({})
    assert {test["id"]: test["seconds"] for test in project.json("rank")["tests"]} == {
        "a/form.test.js#Form submits": 9, "b/form.test.js#Form submits": 1}


def test_a_function_named_like_its_module_joins_its_result(project):
    project.commit({"test_a.py": "def test_a():\n    pass\n"})
    project.sooner("import", project.report("lcov.info", lcov(
        {"test_a.py::test_a": {"test_a.py": [2]}})))
    results(project, cases(("test_a", "test_a")))
    project.commit({})
    assert [(test["id"], test["seconds"]) for test in project.json("rank")["tests"]] == [
        ("test_a.py::test_a", 1)]


@pytest.mark.parametrize("runner, scope, name, written", [
    ("pytest", "api.test_cart.TestPay", "test_card[a.b]",
     "py/api/test_cart.py::TestPay::test_card[a.b]"),
    ("maven", "shop.CartTest", "adds(int)[1]", "shop.CartTest#adds"),
    ("maven", "shop.CartTest", "adds two things", "shop.CartTest"),
    ("gtest", "Small/Cart", "Adds/0", "--gtest_filter=Small/Cart.Adds/0"),
    ("catch2", "cart.global", "adds two/section", "*adds two*"),
    ("doctest", "tests/cart.cpp", "Scenario: adds", "--test-case=*Scenario: adds"),
    ("pytest", "shop.CartTest", "adds", None),
    ("go", "shop.CartTest", "adds", None),
])
def test_a_runner_gets_only_names_that_it_takes(project, runner, scope, name, written):
    project.commit({"py/api/test_cart.py": "class TestPay:\n    def test_card(self): pass\n"})
    results(project, cases((scope, name)))
    project.commit({})
    done = project.sooner("rank", "--format", runner, status=None)
    assert done.stdout.splitlines() == ([written] if written else [])
    assert (done.returncode != 0) == ("would not take" in done.stderr) == (written is None)


@pytest.mark.parametrize("runner, path, source, written", [
    ("gtest", "tests/a.cpp", "TEST_P(Cart, Adds) {}",
     "--gtest_filter=Cart.Adds:*Cart.Adds/*:*Cart/*.Adds"),
    ("catch2", "tests/a.cpp", 'TEMPLATE_TEST_CASE("adds", "", int) {}', "adds - *"),
    ("vitest", "a.test.js", "test.each([1])('adds %i', () => {});", "a.test.js"),
    ("ctest", "tests/a.cpp", "TEST(Cart, Adds) {}", None),
])
def test_a_name_from_the_source_selects_all_its_instances(project, runner, path, source, written):
    project.commit({path: source + "\n"})
    project.commit({})
    done = project.sooner("rank", "--format", runner, status=0 if written else 3)
    assert done.stdout.splitlines() == ([written] if written else [])
