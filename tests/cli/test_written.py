"""The tests that sooner finds in the source, with nothing built, run or recorded."""
import pytest
from project import junit

PYTHON = {
    "app.py": "def add(a, b):\n    return a + b\n",
    "tests/base.py": """\
import unittest
class Shared:
    def test_shared(self): pass
    def test_dropped(self): pass
class Base(unittest.TestCase):
    def helper(self): pass
""",
    "tests/test_app.py": """\
import pytest
from . import base
from .base import Shared as Mixin
@pytest.fixture
def test_data(): return 1
@pytest.mark.parametrize("n", [1, 2])
async def test_plain(n):
    def test_inner(): pass
class TestOuter(Mixin):
    test_dropped = None
    class TestInner:
        def test_nested(self): pass
class Helper:
    def test_never(self): pass
class AddCase(base.Base):
    def testAdds(self): pass
    def test_with_a_name_that_is_longer_than_the_sixty_bytes_of_a_title(self): pass
""",
    "tests/helpers.py": "def test_not_collected(): pass\n",
    "vendor/lib/test_theirs.py": "def test_theirs(): pass\n",
}
PYTEST_SETTINGS = {
    "pyproject.toml": '[tool.pytest.ini_options]\npython_files = [\n  "check_*.py", # ours\n]\n'
                      'testpaths = ["tests/unit"]\n',
    "tests/unit/check_a.py": "def test_a(): pass\n",
    "tests/unit/test_b.py": "def test_b(): pass\n",
    "tests/slow/check_c.py": "def test_c(): pass\n",
}
JAVA = {
    "src/test/java/p/Contract.java": """\
package p;
public abstract class Contract { @org.junit.Test public void holds() {} void helper() {} }
""",
    "src/test/java/p/q/ListTest.java": """\
package p.q;
import p.Contract;
class ListTest extends Contract {
    @ParameterizedTest @ValueSource(ints = {1}) void grows(int n) {}
    void grows() {}
    public void testNotInJUnit5() {}
    @Nested class Empty { @Test void hasNoSize() {} }
    static class Fake { @Test void neverRuns() {} }
}
""",
    "src/test/java/p/OldTest.java": """\
package p;
public class OldTest extends junit.framework.TestCase {
    public static Test suite() { return null; }
    public void testOld() {}
    public void testWith(int argument) {}
}
""",
    "src/test/java/NgTest.java": """\
@Test public class NgTest { @BeforeMethod public void start() {} public void all() {} }
""",
}
GO = {
    "go.mod": "module example.com/m // ours\n\ngo 1.21\n",
    "a_test.go": """\
package m
func TestMain(m *testing.M) {}
func TestA(t *testing.T) {}
func Testify(t *testing.T) {}
func (s *Suite) TestMethod(t *testing.T) {}
func BenchmarkA(b *testing.B) {}
func FuzzA(f *testing.F) {}
func ExampleA() {
    A()
    // Output: 1
}
func ExampleB() { B() }
""",
    "sub/b_test.go": "package sub\nfunc Test_b(t *testing.T) {}\n",
    "testdata/c_test.go": "package c\nfunc TestC(t *testing.T) {}\n",
}
RUST = {
    "Cargo.toml": '[[bench]]\nname = "speed"\n[package]\nname = "my-crate"\n',
    "src/lib.rs": "mod a;\n#[cfg(test)]\nmod tests {\n#[test]\nfn top() {}\n"
                  "#[cfg(test)]\nfn helper() {}\n}\n",
    "src/a/mod.rs": "pub mod b;\n",
    "src/a/b.rs": "#[tokio::test]\nasync fn deep() {}\n",
    "src/unused.rs": "#[test]\nfn orphan() {}\n",
    "src/bin/tool.rs": "#[test]\nfn flags() {}\n",
    "tests/api.rs": "#[test]\n#[ignore]\nfn whole() {}\n",
}
JAVASCRIPT = {
    "src/a.test.ts": r"""
const pattern = /it\("not a test", /;
describe('it\'s', () => {
  beforeEach(() => { pattern.test("x"); });
  it("adds " + "up", () => expect(`${1})`).toBe("1)"));
  describe.skip(`inner`, function () {
    test.each<[number]>([[1], [2]])("row %i", (n) => {});
  });
});
test("top", async () => {});
test("top", () => {});
when("empty", () => { it("is 0", () => {}); });
function when(state, body) { describe("when " + state, body); }
""",
}
C_AND_CPP = {
    "tests/sum_test.cc": r"""
#define MINE(name) \
    TEST(Mine, name)
TEST(Sum, Adds) { f(R"x(")})x"); }
TEST_F(Fixture, Works) {}
TEST_CASE("a title", "[tag]") { SECTION("part") {} }
TEST_CASE_METHOD(Fixture, "with " "a fixture") {}
TEST_CASE("slow" * doctest::timeout(1)) {}
SCENARIO("a story") {}
""",
    "tests/list.c": """\
#define CASE(name) cmocka_unit_test_teardown(name, stop)
static void grows(void **state) {}
const struct CMUnitTest tests[] = { cmocka_unit_test_setup(grows, start), CASE(shrinks) };
""",
    "tests/listed.c": '#include "unity.h"\nvoid test_in(void) {}\nvoid test_out(void) {}\n'
                      "int main(void) { RUN_TEST(test_in); }\n",
    "tests/test_found.c": '#include "unity.h"\nvoid setUp(void) {}\nvoid test_it(void) {}\n',
    "tests/googletest/test/own_test.cc": "TEST(Own, Test) {}\n",
    "tests/googletest/test/own_test.py": "def test_own(): pass\n",
}
NO_GRAMMAR = {"spec/a_spec.rb": "it 'works'\n", "spec/spec_helper.rb": "", "lib/a.rb": "",
              "t/t0001-init.sh": "true\n"}


@pytest.mark.parametrize("files, names", [
    (PYTHON, ["tests/test_app.py::" + name for name in (
        "test_plain", "TestOuter::test_shared", "TestOuter::TestInner::test_nested",
        "AddCase::testAdds",
        "AddCase::test_with_a_name_that_is_longer_than_the_sixty_bytes_of_a_title")]),
    (PYTEST_SETTINGS, ["tests/unit/check_a.py::test_a"]),
    (JAVA, ["p.q.ListTest#holds", "p.q.ListTest#grows", "p.q.ListTest$Empty#hasNoSize",
            "p.OldTest#testOld", "NgTest#all"]),
    (GO, ["example.com/m#TestA", "example.com/m#FuzzA", "example.com/m#ExampleA",
          "example.com/m/sub#Test_b"]),
    (RUST, ["my-crate#tests::top", "my-crate#a::b::deep", "my-crate::bin/tool#flags",
            "my-crate::api#whole"]),
    (JAVASCRIPT, ["src/a.test.ts#" + name for name in (
        "it's > adds up", "it's > inner > row %i", "top", "top (2)",
        "${when}empty${} > is 0")]),
    (C_AND_CPP, ["Sum.Adds", "Fixture.Works", "a title", "with a fixture", "slow",
                 "Scenario: a story", "list#grows", "list#shrinks",
                 "listed#test_in", "test_found#test_it"]),
    (NO_GRAMMAR, ["spec/a_spec.rb", "t/t0001-init.sh"]),
], ids=["python", "settings", "java", "go", "rust", "javascript", "c", "no-grammar"])
def test_a_fresh_clone_has_the_tests_that_its_runner_would_list(project, files, names):
    project.commit(files)
    assert sorted(project.ids()) == sorted(names)
    assert sorted(project.ids()) == sorted(names), "from the cache"


def test_bases_that_form_a_circle_end(project):
    project.commit({"test_a.py": "class TestA(TestB):\n    def test_a(self): pass\n"
                                 "class TestB(TestA): pass\n"})
    assert sorted(project.ids()) == ["test_a.py::TestA::test_a", "test_a.py::TestB::test_a"]


def test_a_past_pair_also_has_the_tests_that_it_removes(project):
    project.commit({"test_a.py": "def test_old(): pass\n"}, tag="v1")
    project.commit({"test_a.py": "def test_new(): pass\n"}, tag="v2")
    assert project.ids("v1..v2") == ["test_a.py::test_new"]
    project.commit({})
    assert sorted(project.ids("v1..v2")) == ["test_a.py::test_new", "test_a.py::test_old"]


def test_beside_records_the_source_adds_only_what_is_new(project):
    before = "def test_rows(n): pass\ndef test_deselected(): pass\n"
    project.commit({"test_a.py": before})
    recorded = ["test_a.py::test_rows[1]", "test_a.py::test_rows[2]"]
    project.sooner("import", project.report("r.xml", junit(dict.fromkeys(recorded, 1))))
    assert sorted(project.ids()) == recorded
    project.commit({"test_a.py": before + "def test_committed(): pass\n"})
    project.write({"test_b.py": "def test_untracked(): pass\n"})
    ranked = project.ids()
    assert sorted(ranked[:2]) == ["test_a.py::test_committed", "test_b.py::test_untracked"]
    assert sorted(ranked[2:]) == recorded


def test_cases_are_not_added_to_a_suite_of_whole_programs(project):
    project.commit({"tests/a_test.cc": "TEST(A, One) {}\n"})
    project.sooner("import", project.report("r.xml", junit({"a_test": 1})))
    project.write({"tests/a_test.cc": "TEST(A, One) {}\nTEST(A, Two) {}\n"})
    assert project.ids() == ["a_test"]


RUNNABLE = {
    "app.py": "def double(n):\n    return n * 2\n",
    "test_a.py": "def test_first(): pass\ndef test_second(): pass\n",
    "test_z.py": "import pytest, app\n@pytest.mark.parametrize('n', [1, 2])\n"
                 "def test_rows(n): assert app.double(n) == n * 2\n",
}


def test_a_first_run_follows_the_ranking_and_leaves_the_suite_whole(project):
    project.commit(RUNNABLE)
    project.write({"app.py": "def double(n):\n    return n + n\n"})
    assert "test_rows" in project.sooner("explain", "--test", "test_z.py::test_rows").stdout
    rows = ["test_z.py::test_rows[1]", "test_z.py::test_rows[2]"]
    assert [test["id"] for test in project.json("run", "--budget", "2tests")["tests"]] == rows
    assert sorted(project.ids()) == ["test_a.py::test_first", "test_a.py::test_second", *rows]
    assert project.json("run")["passed"] == 4


def test_a_share_too_small_for_any_written_test_runs_the_first(project):
    project.commit({"pytest.ini": "",
                    "test_a.py": "def test_a(): assert 0\ndef test_b(): assert 0\n"})
    assert project.json("run", "--budget", "25%", status=1)["failed"] == 1
