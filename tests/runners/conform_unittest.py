"""unittest, beside "python -m unittest -v". It is detected by the project's files."""
import os
import re
import sys

from conformance import Native, replace

TESTS = '''import unittest
BROKEN = True
ready = []
def setUpModule(): ready.append("module")
def tearDownModule(): ready.remove("module")
class Kinds(unittest.TestCase):
    @classmethod
    def setUpClass(cls): ready.append("class")
    @classmethod
    def tearDownClass(cls): ready.remove("class")
    def test_fixtures(self): self.assertEqual(ready, ["module", "class"])
    def test_fails(self): self.assertFalse(BROKEN)
    def test_exits(self):
        if BROKEN: raise SystemExit(0)
    def test_\u00e9(self): pass
    @unittest.skip("no")
    def test_skipped(self): self.fail()
    @unittest.expectedFailure
    def test_known_bug(self): self.fail()
    @unittest.expectedFailure
    def test_fixed_bug(self): self.assertTrue(BROKEN)
    def test_parts(self):
        for part in 1, 2:
            with self.subTest(part): self.assertFalse(BROKEN and part == 2)
    def added(self): pass
    def disabled(self): self.fail()
class Other(unittest.TestCase):
    def test_fixtures(self): self.assertEqual(ready, ["module"])
def load_tests(loader, tests, pattern):
    tests.addTest(Kinds("added"))
    return tests
'''
VERDICTS = {"ok": "pass", "FAIL": "fail", "ERROR": "fail", "skipped": "skip",
            "expected failure": "skip", "unexpected success": "fail"}


def prepare(project):
    project.env["PATH"] = f"{os.path.dirname(sys.executable)}:{project.env['PATH']}"
    project.commit({"setup.py": "", "tests/__init__.py": "", "tests/test_kinds.py": TESTS,
                    ".gitignore": "__pycache__\n"})


def native(project):
    done = project.call("python3", "-m", "unittest", "-v", status=None)
    results = re.findall(rf"^ *(\w+) \(tests\.test_kinds\.(\w+).* \.\.\. ({'|'.join(VERDICTS)})",
                         done.stderr, re.M)
    return Native({f"tests/test_kinds.py::{case}::{method}": VERDICTS[word]
                   for method, case, word in results}, done.returncode)


def mend(project):
    replace(project, "tests/test_kinds.py", "BROKEN = True", "BROKEN = False")
