"""What pytest and unittest do beyond the conformance suite."""
import json
import sys

import pytest
from conformance import replace
from scripted import reaching

PYTEST = ("--", sys.executable, "-m", "pytest")
UNITTEST = ("--", sys.executable, "-m", "unittest")
TOOL = "def main():\n    return 0\n\n\nif __name__ == '__main__':\n    main()\n"


def run(project, *args, status=0):
    return json.loads(project.sooner("run", "--format", "json", *args, status=status).stdout)


def verdicts(report):
    return {test["id"].partition("::")[2] or test["id"]: test["verdict"]
            for test in report["tests"]}


def test_a_session_that_pytest_fails_does_not_pass(project):
    project.commit({"test_a.py": "def test_a(): pass\n", "conftest.py": (
        "def pytest_sessionfinish(session):\n    print('a leak'); session.exitstatus = 1\n")})
    assert "a leak" in run(project, *PYTEST, status=1)["suite_failure"]


def test_maxfail_ends_a_run(project):
    project.commit({"test_a.py": "".join(f"def test_{i}(): assert 0\n" for i in range(4))})
    report = run(project, *PYTEST, "--maxfail=2", status=1)
    assert (report["failed"], report["not_run"]) == (2, 2)


def test_parameters_that_change_at_each_start(project):
    project.commit({"test_a.py": (
        "import os, pytest, uuid\n"
        "@pytest.mark.parametrize('x', [str(uuid.uuid4()), str(uuid.uuid4()), repr(object())])\n"
        "def test_known(x): pass\n"
        "@pytest.mark.parametrize('x', [os.urandom(4).hex() for _ in range(6)])\n"
        "def test_other(x): pass\n")})
    report = run(project, "-j", "2", *PYTEST)
    assert report["passed"] == 9
    assert {name for name in verdicts(report) if "known" in name} == {
        "test_known[<uuid>]", "test_known[<uuid>][2]", "test_known[<object object at <address>>]"}


def test_subprocesses_are_measured(project):
    project.commit({"tool.py": TOOL, "test_a.py": (
        "import multiprocessing, subprocess, sys, tool, unittest\n"
        "class T(unittest.TestCase):\n"
        "    def test_started(self): subprocess.run([sys.executable, 'tool.py'])\n"
        "    def test_forked(self):\n"
        "        child = multiprocessing.get_context('fork').Process(target=tool.main)\n"
        "        child.start(); child.join()\n"
        "    def test_neither(self): pass\n")})
    project.sooner("collect", *UNITTEST)
    replace(project, "tool.py", "return 0", "return 1")
    assert reaching(project) == ["test_a.py::T::test_forked", "test_a.py::T::test_started"]


def test_unittest_fixtures_and_imports_that_fail(project):
    def case(name, fixture, body):
        return (f"class {name}(unittest.TestCase):\n    @classmethod\n"
                f"    def {fixture}(cls): {body}\n"
                "    def test_1(self): pass\n    def test_2(self): pass\n")

    project.commit({"test_b.py": "import no_such_module\n", "test_a.py": (
        "import unittest\n" + case("Up", "setUpClass", "1 / 0")
        + case("Skip", "setUpClass", "raise unittest.SkipTest()")
        + case("Down", "tearDownClass", "1 / 0"))})
    # Tearing down fails the test that ran last, so the order is fixed.
    assert verdicts(run(project, "-s", "given", *UNITTEST, status=1)) == {
        "Up::test_1": "fail", "Up::test_2": "fail", "Skip::test_1": "skip", "Skip::test_2": "skip",
        "Down::test_1": "pass", "Down::test_2": "fail", "test_b.py": "fail"}
    assert sorted(project.sooner("rank", "--format", "unittest").stdout.split())[-2:] == [
        "test_a.Up.test_2", "test_b"]


@pytest.mark.plain_only
def test_a_checkout_uses_the_work_trees_environment_but_not_its_code(project):
    project.commit({".gitignore": ".venv\n", "api/setup.py": "", "api/lib/tool.py": TOOL,
                    "api/test_a.py": ("import tool, unittest\nclass T(unittest.TestCase):\n"
                                      "    def test_a(self): assert tool.main() == 0\n")})
    project.env.pop("VIRTUAL_ENV", None)
    project.call(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages",
                 "api/.venv")
    [packages] = project.path.glob("api/.venv/lib/*/site-packages")
    (packages / "editable.pth").write_text("import editable\n")
    (packages / "editable.py").write_text(
        "import importlib.util, sys\nclass Finder:\n"
        "    def find_spec(name, *rest):\n"
        "        if name == 'tool': return importlib.util.spec_from_file_location(\n"
        f"            name, '{project.path}/api/lib/tool.py')\n"
        "sys.meta_path.append(Finder)\n")
    replace(project, "api/lib/tool.py", "return 0", "return 1")
    project.sooner("collect", "--at", "HEAD", "--fail-on", "failed")
    assert reaching(project) == ["api/test_a.py::T::test_a"]


GATE = ("collect", "--fail-on", "failed")
CALLS_TOOL = "import warnings\nimport tool\n\n\ndef test_first():\n    tool.main()\n"


def test_a_pass_under_one_command_does_not_vouch_for_another(project):
    project.commit({"tool.py": TOOL, "test_a.py": CALLS_TOOL + "    warnings.warn('old')\n"})
    project.sooner(*GATE, *PYTEST)
    assert "nothing is left" in project.sooner(*GATE, *PYTEST).stdout
    assert "nothing is left" in project.sooner("collect", *PYTEST, "-Werror").stdout
    project.sooner(*GATE, *PYTEST, "-Werror", status=1)


def test_a_test_that_fails_only_after_another_stays_red(project):
    project.commit({"tool.py": TOOL, "test_a.py": CALLS_TOOL + (
        "    tool.main = None\n\n\ndef test_second():\n    tool.main()\n")})
    for _ in range(3):
        assert "test_second" in project.sooner(*GATE, *PYTEST, status=1).stderr
