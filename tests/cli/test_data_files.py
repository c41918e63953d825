"""The tracked data files that tests open."""
import sys

import pytest

CODE = "def read(path):\n    with open(path) as file:\n        return file.read()\n"
TESTS = "from lib import read\n" + "".join(
    f"\n\ndef test_{name}():\n    assert read('data/{name}.txt')\n" for name in "abc")
LAST = "test_lib.py::test_c"


@pytest.fixture
def changed(project):
    """Each test opens a file of its own, and the last one's has changed."""
    project.commit({".sooner": f"[runner]\ncommand = {sys.executable} -m pytest\n", "lib.py": CODE,
                    "test_lib.py": TESTS, **{f"data/{name}.txt": name for name in "abc"}})
    project.sooner("collect", "--fail-on", "failed")
    project.write({"data/c.txt": "other"})
    return project


def kinds(report):
    return [group["kind"] for group in report["blind_spots"]]


def test_a_changed_one_is_a_change_that_its_tests_reach(changed):
    report = changed.json("rank", "--budget", "1tests")
    first = report["tests"][0]
    assert (first["id"], first["c"], first["d"], first["changes_reached"]) == (LAST, 0, 0, None)
    assert (report["selection"]["reached_changes"], kinds(report)) == (1, [])
    assert changed.ids("--budget", "100%cov") == [LAST]
    assert "opens data/c.txt, which is changed" in changed.sooner("explain", "--test", LAST).stdout
    assert kinds(changed.json("rank", "--set", f"rule.never={LAST}")) == ["unreached"]

    other = changed.outside / "other.db"
    changed.sooner("--db", other, "import", changed.path / ".git/sooner/sooner.db")
    assert changed.ids("--db", other, "--budget", "100%cov") == [LAST]


def test_a_slow_test_that_opens_it_is_not_buried_by_quick_tests(changed):
    changed.sooner("import", "--at", "HEAD", changed.report("r.xml", "<testsuite>" + "".join(
        f'<testcase classname="test_lib" name="test_{name}" time="{seconds}"/>'
        for name, seconds in (("a", 1), ("b", 1), ("c", 100))) + "</testsuite>"))
    tests = changed.json("rank")["tests"]
    assert len(tests) == 3 and tests[0]["id"] == LAST
    assert tests[0]["seconds"] > 20 * tests[1]["seconds"]


def test_a_refresh_measures_its_tests_and_carries_the_others_files(changed):
    changed.commit({})
    [commit] = changed.json("collect", "--refresh")["commits"]
    assert (commit["measured"], commit["carried"]) == (1, 2)
    changed.write({"data/b.txt": "other"})
    assert changed.ids("--budget", "100%cov") == ["test_lib.py::test_b"]


def test_pruning_a_test_takes_it_out_of_its_files(changed):
    changed.commit({"test_lib.py": TESTS.replace("test_c", "test_d")})
    changed.sooner("collect")
    done = changed.sooner("prune", "--removed-tests", "--yes", "--set", "history.recent=1")
    assert LAST in done.stdout
    changed.sooner("--db", changed.outside / "other.db", "import",
                   changed.path / ".git/sooner/sooner.db")
