"""pytest, beside its own report."""
import re
import sys

from conformance import Native, replace

ARGUMENTS = ["--", sys.executable, "-m", "pytest", "-W", "error"]
TESTS = """import os, warnings, pytest
BROKEN = True
@pytest.fixture
def leaky():
    yield
    assert not BROKEN
def test_passes(): pass
def test_fails(): assert not BROKEN
def test_warns(): BROKEN and warnings.warn("old")
def test_teardown(leaky): pass
@pytest.mark.skip
def test_skipped(): assert 0
@pytest.mark.xfail
def test_known_bug(): assert 0
@pytest.mark.xfail(BROKEN, reason="", strict=True)
def test_fixed_bug(): pass
@pytest.mark.parametrize("text", ["a b", "x::y", "$(c) *", "\\u00e9",
                                  "123e4567-e89b-42d3-a456-426614174000"])
def test_text(text): pass
def disabled_test(): assert 0
"""
VERDICTS = {"PASSED": "pass", "FAILED": "fail", "ERROR": "fail", "SKIPPED": "skip", "XFAIL": "skip"}


def prepare(project):
    project.commit({"test_kinds.py": TESTS,
                    "pytest.ini": "[pytest]\naddopts = -p no:cacheprovider\n",
                    ".gitignore": "__pycache__\n"})


def native(project):
    done = project.call(*ARGUMENTS[1:], "-v", status=None)
    results = re.findall(rf"^(test_kinds\.py::.*) ({'|'.join(VERDICTS)})\b", done.stdout, re.M)
    return Native({name: VERDICTS[word] for name, word in results}, done.returncode)


def mend(project):
    replace(project, "test_kinds.py", "BROKEN = True", "BROKEN = False")
