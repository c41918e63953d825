"""Estimated reach: what stands in for the coverage of a test that has none."""
import pytest

APP = """\
def inner(n):
    return n + 1
def outer(n):
    return inner(n) * 2
def apart():
    total = 3
    return total
"""
FILES = {
    "app.py": APP,
    "test_app.py": """\
from app import apart, inner, outer
def test_apart(): assert apart()
def test_outer(): assert outer(1)
def test_inner(): assert inner(1)
""",
}


@pytest.fixture
def clone(project):
    project.commit(FILES, tag="v1")
    project.write({"app.py": APP.replace("n + 1", "n + 2")})
    return project


def by_name(report):
    return {test["id"].split("::")[-1]: test for test in report["tests"]}


def measure_apart(clone):
    lcov = "TN:test_app.py::test_apart\nSF:app.py\nDA:6,1\nDA:7,1\nend_of_record\n"
    clone.sooner("import", "--at", "v1", clone.report("apart.info", lcov))


def test_estimates_stand_beside_the_measured_counts(clone):
    report = clone.json("rank", "-s", "churn")
    tests = by_name(report)
    assert list(tests) == ["test_inner", "test_outer", "test_apart"]
    assert [test["estimated"] for test in tests.values()] == [
        {"c": 1, "d": 0, "u": 0}, {"c": 1, "d": 0, "u": 1}, {"c": 0, "d": 0, "u": 1}]
    assert {test[key] for test in tests.values() for key in ("c", "d", "u")} == {None}
    assert [test["covprofit"] for test in tests.values()] == [0.25, 0.5, 1]
    assert (report["coverage"], report["estimated_tests"]) == (None, 3)


@pytest.mark.parametrize("strategy, first", [
    ("total", "test_outer"), ("additional", "test_outer"), ("combined-tk", "test_outer")])
def test_strategies_of_coverage_order_a_fresh_clone(clone, strategy, first):
    done = clone.sooner("rank", "-s", strategy, "--format", "ids")
    assert done.stdout.split()[0] == f"test_app.py::{first}"
    assert "needs coverage" not in done.stderr


def test_text_marks_estimates(clone):
    ranked = clone.sooner("rank", "-s", "total").stdout
    assert "estimated from the source for 3 of 3 tests" in ranked
    assert ranked.splitlines()[3].split()[:4] == ["1", "~1", "~0", "~1"]
    assert " ~2 " in clone.sooner("churn").stdout
    assert "~APSC" in clone.sooner("eval").stdout
    assert "would add measured reach" in clone.sooner("status").stdout


def test_an_estimate_vouches_for_nothing(clone):
    report = clone.json("rank", "--budget", "1tests")
    assert report["selection"]["estimated"] == {"reachable_changes": 1, "reached_changes": 1}
    assert report["selection"]["reached_changes"] == 0
    assert {"stale", "unmeasured"} <= {group["kind"] for group in report["blind_spots"]}
    assert len(clone.ids("--budget", "95%cov")) == 3
    clone.sooner("rank", "--fail-on", "uncovered", status=1)
    assert [group["kind"] for group in clone.json("run")["unchecked"]] == ["unmeasured"]


def test_a_partly_measured_suite_has_both(clone):
    clone.sooner("run")
    measure_apart(clone)
    report = clone.json("rank", "-s", "churn")
    tests = by_name(report)
    assert (tests["test_apart"]["u"], "estimated" in tests["test_apart"]) == (1, False)
    assert (tests["test_outer"]["u"], tests["test_outer"]["estimated"]["u"]) == (None, 1)
    assert [test["covprofit"] for test in tests.values()] == [0.25, 0.5, 1]
    assert "uncovered" in {group["kind"] for group in report["blind_spots"]}


# In each case the change is from 111 to 222. Only the test with "near" in its name leads there.
REFERENCES = {
    "python-import": {
        "pkg/core.py": "def value():\n    return 111\ndef other():\n    return 0\n",
        "test_a.py": "from pkg.core import value as got\ndef test_near(): assert got()\n",
        "test_b.py": "def test_far(): assert len('')\n"},
    "python-fixture": {
        "app.py": "def value():\n    return 111\n",
        "conftest.py": "import app, pytest\n@pytest.fixture\ndef made(): return app.value()\n",
        "test_a.py": "def test_far(): pass\ndef test_near(made): assert made\n"},
    "python-set-up": {
        "app.py": "def value():\n    return 111\n",
        "test_a.py": "import app, unittest\nclass A(unittest.TestCase):\n"
                     "    def test_far(self): pass\nclass B(unittest.TestCase):\n"
                     "    def setUp(self): self.n = app.value()\n    def test_near(self): pass\n"},
    "python-table": {
        "app.py": "RATES = {'a': 111}\ndef rate(key):\n    return RATES[key]\n",
        "test_a.py": "from app import rate\ndef test_near(): assert rate('a')\n",
        "test_b.py": "def test_far(): pass\n"},
    "java-base-class": {
        "src/main/java/Base.java": "class Base { int value() { return 111; } }\n",
        "src/main/java/Leaf.java": "class Leaf extends Base { int twice() { return value(); } }\n",
        "src/test/java/ATest.java": "class ATest { @Test void far() {}\n"
                                    "@Test void near() { new Leaf().twice(); } }\n"},
    "java-inherited-set-up": {
        "src/main/java/Pool.java": "class Pool { static int open() { return 111; } }\n",
        "src/test/java/Start.java": "abstract class Start {\n"
                                    "@BeforeEach void start() { Pool.open(); } }\n",
        "src/test/java/ATest.java": "class ATest { @Test void far() {} }\n",
        "src/test/java/BTest.java": "class BTest extends Start { @Test void near() {} }\n"},
    "c-macro": {
        "lib.h": "#define LIMIT 111\n#define CAPPED(n) ((n) < LIMIT)\n",
        "lib.c": '#include "lib.h"\nint fits(int n) { return CAPPED(n); }\n',
        "tests/a_test.cc": "TEST(A, far) {}\nTEST(A, near) { fits(1); }\n"},
    "c-table": {
        "lib.h": "int step(int n);\n",
        "lib.c": "static int first(void) { return 111; }\n"
                 "static int (*const steps[])(void) = { first };\n"
                 "int step(int n) { return steps[n](); }\n",
        "tests/a_test.cc": '#include "lib.h"\nTEST(A, far) {}\nTEST(A, near) { step(0); }\n'},
    "go-method": {
        "go.mod": "module m\n",
        "a.go": "package m\ntype Box struct{}\nfunc (b Box) Size() int { return 111 }\n",
        "a_test.go": "package m\nfunc Test_far(t *testing.T) {}\n"
                     "func Test_near(t *testing.T) { Box{}.Size() }\n"},
    "rust-macro": {
        "Cargo.toml": '[package]\nname = "m"\n',
        "src/lib.rs": "fn value() -> i32 { 111 }\nmacro_rules! got { () => { value() }; }\n"
                      "#[cfg(test)]\nmod tests {\n#[test]\nfn far() {}\n"
                      "#[test]\nfn near() { got!(); }\n}\n"},
    "javascript-hook": {
        "src/a.js": "export function value() { return 111; }\n",
        "src/a.test.js": "import { value } from './a';\ndescribe('x', () => {\n"
                         "  beforeEach(() => { value(); });\n  it('near', () => {});\n});\n",
        "src/b.test.js": "it('far', () => {});\n"},
    "typescript-import": {
        "src/a.ts": "export const value = (): number => 111;\n",
        "src/b.ts": "import { value } from './a';\nexport function twice() { return value(); }\n",
        "src/b.test.ts": "import { twice } from './b';\nit('near', () => { twice(); });\n",
        "src/c.test.ts": "it('far', () => {});\n"},
}


@pytest.mark.parametrize("files", REFERENCES.values(), ids=REFERENCES)
def test_references_lead_from_a_test_to_the_change(project, files):
    project.commit(files, tag="v1")
    project.write({path: text.replace("111", "222") for path, text in files.items()})
    tests = project.json("rank")["tests"]
    assert sorted(("near" in test["id"], test["estimated"]["c"]) for test in tests) == [
        (False, 0), (True, 1)]
