"""Test code helps to rank, but only production code is counted."""
import pytest
from project import lcov

APP = "def add(a, b):\n    return a + b\n\ndef sub(a, b):\n    return a - b\n"
TESTS = ("def helper():\n    return 1\n\ndef check_add():\n    assert add(1, 1)\n\n"
         "def check_sub():\n    assert sub(2, helper())\n\ndef unused():\n    return 7\n")
SOURCES = {
    "py": "def f():\n    return 1\n", "go": "package p\nfunc f() int { return 1 }\n",
    "java": "class A { int f() { return 1; } }\n", "ts": "function f() { return 1; }\n",
    "c": "int f(void) { return 1; }\n", "rs": "fn f() -> u8 { 1 }\n", "rb": "x = 1\n"}


def counts(project, *args):
    tests = project.json("rank", "-s", "given", *args)["tests"]
    return [(test["c"], test["d"], test["u"], test["covprofit"]) for test in tests]


def classified(project, *args):
    return {unit["path"]: unit["test_code"] for unit in project.json("churn", *args)["units"]}


def change_all(project, paths):
    files = {path: SOURCES[path.rsplit(".", 1)[1]] for path in paths}
    project.commit(files)
    project.write({path: text.replace("1", "2") for path, text in files.items()})


@pytest.mark.parametrize("path", ["tests/test_app.py", "checks.py"])
def test_an_edited_helper_ranks_but_does_not_count(project, path):
    project.commit({"app.py": APP, path: TESTS})
    project.sooner("import", project.report("c.info", lcov({
        f"{path}::check_add": {"app.py": [2], path: [5]},
        f"{path}::check_sub": {"app.py": [5], path: [2, 8]}})))
    project.write({path: TESTS.replace("return 1", "return 3").replace("7", "8")})
    assert counts(project) == [(0, 0, 1, 0.5), (0, 0, 1, 1)]
    assert project.ids()[0] == f"{path}::check_sub"
    done = project.sooner("rank", "--fail-on", "uncovered,new,outside,unmeasured")
    assert "0 changed, 0 deleted, 0 added" in done.stdout
    assert counts(project, "--set", f"rule.test-code=!{path}") == [(0, 0, 2, 0.4), (1, 0, 2, 1)]


def test_a_doctest_leaves_its_file_production_code(project):
    project.commit({"app.py": APP})
    project.sooner("import", project.report("c.info", lcov({"app.py::app.add": {"app.py": [2]}})))
    project.write({"app.py": APP.replace("+", "*")})
    assert counts(project) == [(1, 0, 0, 1)]


def test_each_language_has_its_conventions(project):
    tests = ["test_a.py", "pkg/conftest.py", "pkg/tests/util.py", "test/util.py", "a_test.go",
             "core/src/test/java/A.java", "src/a.spec.ts", "src/__tests__/a.ts", "tests/a.c",
             "tests/a.rs", "spec/a.rb"]
    production = ["numpy/testing/utils.py", "django/test/client.py", "latest.py", "contest.go",
                  "src/main/java/RepeatedTest.java", "src/spec.ts", "src/test.c", "attests/a.rs"]
    change_all(project, tests + production)
    assert classified(project) == {path: path in tests for path in tests + production}


def test_the_last_pattern_of_the_setting_decides(project):
    change_all(project, ["qa/a.py", "qa/tool.py", "tests/shipped.py"])
    patterns = ["qa/", "!qa/tool.py", "!shipped.py"]
    assert classified(project, *(f"--set=rule.test-code={item}" for item in patterns)) == {
        "qa/a.py": True, "qa/tool.py": False, "tests/shipped.py": False}


def test_a_rust_file_holds_both_kinds(project):
    source = ("#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n"
              "        assert!(add(1) > 0);\n    }\n"
              "    fn helper() {\n        go(\"}\");\n    }\n}\n"
              "fn add(a: u8) -> u8 {\n    a + 5\n}\n")
    project.commit({"src/lib.rs": source})
    project.sooner("import", project.report("c.info", lcov({"adds": {"src/lib.rs": [5, 8, 12]}})))
    project.write({"src/lib.rs": source.replace("> 0", "> 1").replace("+ 5", "+ 6")})
    assert counts(project) == [(1, 0, 0, 1)]
