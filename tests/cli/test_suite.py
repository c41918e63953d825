"""Which tests a pair has, and where the coverage of each comes from."""
import gzip
import os
import shutil
import sqlite3
import time

import pytest
from project import Project, ROOT, junit, lcov

SOURCE = "int f(int x)\n{\n\treturn x + 1;\n}\nint g(int x)\n{\n\treturn x + 2;\n}\n"
F, G = {"a.c": [3]}, {"a.c": [7]}


def cover(project, tests, *options):
    project.sooner("import", *options, project.report("c.info", lcov(tests)))


def results(project, tests, *options):
    project.clock += 60
    project.sooner("import", "--cycle", project.clock, *options,
                   project.report("r.xml", junit(dict.fromkeys(tests, 1))))


def edit(project, old, new, path="a.c"):
    project.write({path: (project.path / path).read_text().replace(old, new)})


def reaching(project, *args):
    return sorted(test["id"] for test in project.json("rank", *args)["tests"] if test["c"])


def suite(project, *args):
    return sorted(project.ids(*args))


def forget_old_commits(project):
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")


def test_each_test_has_its_nearest_coverage_carried_through_every_edit(project):
    project.commit({"a.c": SOURCE})
    cover(project, {"old": F, "middle": F, "new": F})
    project.commit({"a.c": None, "b.c": "int top;\n" + SOURCE})
    cover(project, {"middle": {"b.c": [8]}, "new": {"b.c": [8]}})
    project.commit({"b.c": "int top;\nint more;\n" + SOURCE})
    cover(project, {"new": {"b.c": [5]}})
    edit(project, "+ 1", "- 1", "b.c")
    report = project.json("rank")
    assert sorted(test["id"] for test in report["tests"] if test["c"]) == ["new", "old"]
    assert [(each["age_commits"], each["tests"]) for each in report["coverage"]["sources"]] \
        == [(0, 1), (1, 1), (2, 1)]
    assert "for 2 tests from as far back as" in project.sooner("rank", "--budget", "50%").stdout


@pytest.mark.threads
def test_joined_coverage_is_cached_until_the_change_or_the_database_differs(project):
    folder = project.path / ".git/sooner"
    project.commit({"a.c": SOURCE, "b.c": SOURCE.replace("(int", "2(int")})
    cover(project, {"old": F, "other": {"b.c": [3]}})
    project.commit({"a.c": "int top;\n" + SOURCE})
    cover(project, {"new": {"a.c": [8]}})
    second_ago = (time.time_ns() // 10**9 - 1) * 10**9
    os.utime(folder / "sooner.db", ns=(0, second_ago + 1000))
    edit(project, "+ 1", "- 1")
    assert project.json("rank") == project.json("rank")
    with sqlite3.connect(folder / "cache.db") as cache:
        assert cache.execute("SELECT 1 FROM entry WHERE key LIKE 'coverage %'").fetchall()
    assert reaching(project) == ["old"]
    edit(project, "+ 1", "- 1", "b.c")
    assert reaching(project) == ["old", "other"]
    cover(project, {"new": {"a.c": [4]}})
    os.utime(folder / "sooner.db", ns=(0, second_ago + 2000))
    assert reaching(project) == ["new", "old", "other"]


def test_a_test_that_runs_leave_out_stays_and_is_named(project):
    project.commit({"a.c": SOURCE})
    results(project, ["a", "b", "c", "d"])
    assert "not seen" not in project.sooner("rank").stderr
    for _ in range(3):
        project.commit({})
        results(project, ["a"])
    done = project.sooner("rank", "--set", "history.recent=2", "--set", "history.cycles=2")
    assert "3 tests, such as b, not seen lately" in done.stderr and "--complete" in done.stderr
    assert suite(project, "--set", "history.cycles=2") == ["a", "b", "c", "d"]


@pytest.mark.parametrize("commits", [0, 1])
def test_a_complete_import_removes_the_rest_until_they_are_seen_again(project, commits):
    project.commit({"a.c": SOURCE})
    cover(project, {"a": F, "b": F, "c": G})
    for _ in range(commits):
        project.commit({})
    results(project, ["a"], "--complete")
    assert suite(project) == ["a"]
    cover(project, {"b": F})
    assert suite(project) == ["a", "b"]


def test_a_listing_says_nothing_of_a_branch_merged_after_it(project):
    project.commit({"a.c": SOURCE})
    results(project, ["a", "gone"])
    project.git("checkout", "-qb", "topic")
    project.commit({"b.c": "int b;\n"})
    results(project, ["topical"])
    project.git("checkout", "-q", "main")
    project.commit({"c.c": "int c;\n"})
    results(project, ["a"], "--complete")
    assert suite(project) == ["a"]
    project.git("merge", "-q", "--no-edit", "topic")
    assert suite(project) == ["a", "topical"]


def test_listings_travel_with_a_merged_database(project):
    project.commit({"a.c": SOURCE})
    results(project, ["a", "gone"])
    project.commit({})
    results(project, ["a"], "--complete")
    merged = project.outside / "merged.db"
    project.sooner("--db", merged, "import", project.path / ".git/sooner/sooner.db")
    assert suite(project, "--db", merged) == ["a"]


PYTHON = "class A:\n    def test_x(self):\n        pass\n\n\nclass B:\n    def test_x(self):\n" \
    "        pass\n\n\ndef test_y():\n    pass\n"
JAVA = "package p;\nclass ATest {\n\t@Test void one() {}\n\t@Test void two() {}\n}\n"


@pytest.mark.parametrize("path, before, after, kept, gone", [
    ("tests/test_a.py", PYTHON, None, [], ["tests/test_a.py::test_y", "tests.test_a.A#test_x"]),
    ("tests/test_a.py", PYTHON, PYTHON.replace("def test_y():\n ", "# def test_y():\n#"),
     ["tests/test_a.py::A::test_x"], ["tests/test_a.py::test_y[1]"]),
    ("tests/test_a.py", PYTHON, PYTHON.replace("test_x", "helper", 1),
     ["tests/test_a.py::B::test_x"], ["tests/test_a.py::A::test_x"]),
    ("tests/test_a.py", PYTHON,
     PYTHON.replace("B:\n    def test_x(self):\n    ", "B(A):\n"),
     ["tests/test_a.py::B::test_x"], []),
    ("src/test/java/p/ATest.java", JAVA, JAVA.replace("@Test void two", "void three"),
     ["p.ATest#one", "p.ATest"], ["p.ATest#two"]),
    ("src/test/java/p/ATest.java", JAVA, None, [], ["p.ATest#one", "p.ATest"]),
    ("x/x_test.go", "package x\nfunc TestA() {}\nfunc TestB() {}\n", "package x\nfunc TestA() {}\n",
     ["m.org/x#TestA/sub"], ["m.org/x#TestB", "m.org/x#TestB/sub"]),
    ("a.test.ts", "it('adds up', f);\nit('is fast', f);\n", "it('adds up', f);\n",
     ["a.test.ts#sum > adds up"], ["a.test.ts#sum > is fast"]),
    ("CMakeLists.txt", "add_test(one-a x)\nadd_test(two-b x)\n", "add_test(one-a x)\n",
     ["one-a"], ["two-b"]),
    ("tests/smoke.sh", "true\n", None, [], ["smoke"]),
    ("parse.c", "int parse;\n", None, ["parse"], []),
])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_test_goes_when_it_leaves_the_source(project, path, before, after, kept, gone,
                                               is_committed):
    project.commit({path: before, "a.c": SOURCE})
    rows = "".join(f"1,{test},pass\n" for test in ["other", *kept, *gone])
    project.sooner("import", "--at", "HEAD", project.report("h.csv", "cycle,test,verdict\n" + rows))
    project.write({path: after})
    if is_committed:
        project.commit({})
        project.commit({})
    assert suite(project) == sorted(["other", *kept])


def test_a_test_that_moves_to_a_base_class_stays(project):
    project.commit({"src/test/java/p/ATest.java": JAVA})
    results(project, ["p.ATest#one", "p.ATest#two"])
    project.commit({
        "src/test/java/p/ATest.java": "package p; class ATest extends Base { void one() {} }\n",
        "src/test/java/p/Base.java": "package p; abstract class Base { @Test void two() {} }\n"})
    assert suite(project) == ["p.ATest#one", "p.ATest#two"]


@pytest.mark.parametrize("old, new, later, is_evidence", [
    ("[1, 2]", "[1]", ["test_x[1]", "test_y"], True),
    ("[1, 2]", "[1]", ["test_x[1]"], False),
    ("assert n", "assert n > 0", ["test_x[1]", "test_y"], False),
])
def test_a_parameter_set_goes_once_its_changed_file_has_run_without_it(project, old, new, later,
                                                                       is_evidence):
    project.commit({"test_a.py": "@parametrize('n', [1, 2])\ndef test_x(n):\n    assert n\n\n\n"
                                 "def test_y():\n    pass\n"})
    results(project, [f"test_a.py::{test}" for test in ["test_x[1]", "test_x[2]", "test_y"]])
    edit(project, old, new, "test_a.py")
    project.commit({})
    results(project, [f"test_a.py::{test}" for test in later])
    assert ("test_a.py::test_x[2]" in suite(project)) != is_evidence


def test_a_later_run_on_a_merged_branch_says_nothing_of_tests_that_it_never_had(project):
    old = "@parametrize('n', [1])\ndef test_x(n):\n    assert n\n"
    first = project.commit({"test_a.py": old})
    project.commit({"test_a.py": old.replace("[1]", "[1, 2]")})
    results(project, ["test_a.py::test_x[1]", "test_a.py::test_x[2]"])
    project.git("checkout", "-qb", "side", first)
    project.commit({"a.c": SOURCE})
    results(project, ["test_a.py::test_x[1]"])
    project.git("merge", "-q", "--no-edit", "main")
    assert "test_a.py::test_x[2]" in suite(project, first)


def test_old_coverage_follows_a_function_out_of_a_file_that_the_pair_leaves_alone(project):
    f, g = SOURCE[:SOURCE.index("int g")], SOURCE[SOURCE.index("int g"):]
    project.commit({"a.c": SOURCE, "b.c": "int top;\n"})
    cover(project, {"old": G, "other": F, "middle": F, "new": F})
    project.commit({"a.c": "\n\n" + SOURCE})
    cover(project, {"middle": {"a.c": [9]}, "new": {"a.c": [5]}})
    project.commit({"a.c": f, "b.c": "int top;\n" + g})
    cover(project, {"new": F})
    edit(project, "x + 2", "x + 3", "b.c")
    assert reaching(project) == ["middle", "old"]


def test_a_function_that_comes_back_after_a_run_without_it_is_in_the_suite(project):
    x, y = "def test_x():\n    pass\n", "@slow\ndef test_y():\n    pass\n"
    project.commit({"test_a.py": x + "\n\n" + y})
    results(project, ["test_a.py::test_x", "test_a.py::test_y"])
    project.commit({"test_a.py": x})
    results(project, ["test_a.py::test_x"])
    project.write({"test_a.py": x + "\n\n" + y})
    assert "test_a.py::test_y" in suite(project, "HEAD")


def test_age_is_the_work_done_since_also_through_merges(project):
    project.commit({"a.c": SOURCE}, "v1")
    cover(project, {"t": F})
    project.git("checkout", "-qb", "old")
    project.commit({"b.txt": ""})
    project.git("checkout", "-q", "main")
    for number in range(8):
        nightly = project.commit({"c.txt": str(number)}, f"n{number}" if number == 3 else None)
    project.git("merge", "-q", "--no-edit", "old")
    assert project.json("rank", "HEAD")["coverage"]["age_commits"] \
        == int(project.git("rev-list", "--count", "v1..HEAD")) == 10
    assert project.json("churn", "--db", project.outside / "none.db")["from_name"] == "n3"
    cover(project, {"t": G}, "--at", nightly)
    assert project.json("rank")["coverage"]["commit"] == nightly


@pytest.mark.parametrize("is_collected", [False, True])
@pytest.mark.parametrize("rewrite", ["reword", "amend", "rebase", "squash"])
def test_coverage_survives_a_rewritten_commit(project, rewrite, is_collected):
    project.commit({"a.c": SOURCE.replace("+ 2", "+ 9"), "b.c": "int b;\n"})
    project.git("checkout", "-qb", "topic")
    project.commit({"a.c": SOURCE, "note": "1"})
    cover(project, {"tf": F, "tg": G})
    project.clock += 60
    if rewrite in ("reword", "amend"):
        project.write({"note": "2"} if rewrite == "amend" else {})
        project.git("commit", "-qa", "--amend", "-m", "better")
    else:
        project.git("checkout", "-q", "main")
        project.commit({"b.c": "int b = 1;\n"})
    if rewrite == "rebase":
        project.git("rebase", "-q", "main", "topic")
    if rewrite == "squash":
        project.git("merge", "-q", "--squash", "topic")
        project.commit({})
    if is_collected and rewrite == "squash":
        project.git("branch", "-D", "topic")
    if is_collected:
        forget_old_commits(project)
    edit(project, "+ 1", "- 1")
    assert reaching(project, "HEAD") == ["tf"]
    assert not project.json("rank", "HEAD")["coverage"]["borrowed"]
    assert "tf" in reaching(project)


def test_a_file_whose_measured_content_is_lost_is_a_blind_spot(project):
    project.commit({"b.c": SOURCE + "int b;\n"})
    project.commit({"a.c": SOURCE})
    cover(project, {"ta": F, "tb": {"b.c": [3]}})
    project.write({"a.c": "int first;\n" + SOURCE, "b.c": SOURCE + "int b;\n\n"})
    project.git("commit", "-qa", "--amend", "-m", "better")
    forget_old_commits(project)
    edit(project, "+ 1", "- 1")
    edit(project, "+ 1", "- 1", "b.c")
    assert reaching(project, "HEAD") == ["tb"]
    project.sooner("rank", "HEAD", "--fail-on", "unmeasured", status=1)


def test_only_a_pair_without_earlier_coverage_borrows_and_eval_passes_it_over(project):
    project.commit({"a.c": SOURCE}, "v1")
    project.commit({"a.c": "int top;\n" + SOURCE.replace("+ 1", "- 1")}, "v2")
    cover(project, {"tf": {"a.c": [4]}, "tg": {"a.c": [8]}})
    project.commit({"a.c": "int top;\n" + SOURCE}, "v3")
    assert reaching(project, "v1..v2") == ["tf"]
    assert "that of v2 is borrowed" in project.sooner("rank", "v1..v2").stderr
    assert [pair["from_name"] for pair in project.json("eval", "--all")["pairs"]] == ["v2"]
    cover(project, {"tg": G}, "--at", "v1")
    assert reaching(project, "v1..v2") == []


def test_a_shallow_clone_uses_what_it_has_or_says_what_to_fetch(project):
    project.commit({"a.c": SOURCE}, "v1")
    cover(project, {"tf": F, "tg": G})
    project.commit({"a.c": SOURCE.replace("+ 2", "- 2")})
    project.commit({"note": ""})
    project.git("clone", "-q", "--depth=1", "--no-tags", f"file://{project.path}", "../shallow")
    clone = Project(project.outside / "shallow", project.outside)
    shutil.copytree(project.path / ".git/sooner", clone.path / ".git/sooner")
    assert "git fetch --unshallow" in clone.sooner("rank").stderr
    assert "git fetch --unshallow" in clone.sooner("rank", "--budget", "1tests", status=3).stderr
    clone.git("fetch", "-q", "--depth=1", "origin", "tag", "v1")
    assert clone.ids("--budget", "1tests") == ["tg"]


def test_reading_or_importing_format_1_leaves_it_alone(project):
    old = project.report(
        "old.db", gzip.decompress((ROOT / "tests/fixtures/database/format-1.db.gz").read_bytes()))
    before = old.read_bytes()
    project.commit({"a.c": SOURCE})
    project.sooner("import", old)
    assert project.json("--db", old, "status")["tests"] == project.json("status")["tests"] > 0
    assert old.read_bytes() == before
