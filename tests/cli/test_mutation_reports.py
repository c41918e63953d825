"""Reports of Stryker and PIT as planted faults."""
import json
import sqlite3
from contextlib import closing

import pytest
from project import ROOT

STRYKER = ROOT / "tests/fixtures/formats/stryker/nested-titles.json"
PIT = ROOT / "tests/fixtures/formats/pit/full-matrix.xml"
JS_TESTS = [f"test/sum.test.js#{title}"
            for title in ("idle", "sum > of negatives > is negative", "sum > adds", "doubles")]
JAVA_TESTS = ["shop.CartTest#idle", "shop.CartTest#sums", "shop.CartTest#adds",
              "shop.CartTest$Empty#isFree", "shop.OldTest#rounds"]
KILLED, SURVIVED, TIMEOUT, INVALID = range(4)


@pytest.fixture
def shop(project):
    for tag in "v1", "v2":
        project.commit({"src/sum.js": f"let a = '{tag}';\n",
                        "src/main/java/shop/Cart.java": "class Cart {}\n"}, tag=tag)
    return project


def record(project, tests):
    rows = "cycle,test,verdict\n" + "".join(f"1,{test},pass\n" for test in tests)
    project.sooner("import", "--at", "v1", project.report("runs.csv", rows))


def stored(project, columns):
    with closing(sqlite3.connect(project.path / ".git/sooner/sooner.db")) as database:
        return list(database.execute(f"SELECT {columns} FROM mutant ORDER BY line, place, after"))


def apfd(project):
    return project.json("eval", "v1..v2", "--mutants", "-s", "given")["strategies"][0]["apfd"]


@pytest.mark.parametrize("is_recorded_first", [True, False])
def test_stryker(shop, is_recorded_first):
    if is_recorded_first:
        record(shop, JS_TESTS)
    done = shop.sooner("import", STRYKER)
    assert "Stored 4 planted faults" in done.stdout
    assert not done.stderr
    if not is_recorded_first:
        record(shop, JS_TESTS)
    assert stored(shop, "line, before, after, status, unreached") == [
        (1, "(a, b) => a + b", "() => undefined", SURVIVED, 0), (1, "a + b", "a - b", KILLED, 0),
        (2, '"\u00e9\u00e9"', '""', SURVIVED, 1), (2, "n * 2", "n / 2", KILLED, 0)]
    assert shop.ids("v1..v2", "-s", "given") == JS_TESTS
    assert apfd(shop) == pytest.approx(1 - (2 + 4) / (4 * 2) + 1 / 8)


def test_pit(shop):
    record(shop, JAVA_TESTS)
    assert not shop.sooner("import", PIT).stderr
    assert set(stored(shop, "path")) == {("src/main/java/shop/Cart.java",)}
    assert stored(shop, "line, status") == [(3, KILLED), (3, KILLED), (4, KILLED), (5, SURVIVED),
                                            (6, SURVIVED), (7, TIMEOUT), (8, INVALID)]
    assert apfd(shop) == pytest.approx(1 - (2 + 4 + 5) / (5 * 3) + 1 / 10)
    assert not shop.json("import", PIT)["changed"]
    assert shop.json("import", shop.report("again.xml", PIT.read_text().replace(
        "'SURVIVED'", "'TIMED_OUT'")))["changed"]


def test_pit_needs_the_full_matrix(shop):
    path = shop.report("first.xml", PIT.read_text().replace("killingTests", "killingTest"))
    assert "-DfullMutationMatrix=true" in shop.sooner("import", path, status=3).stderr


def test_stryker_that_stopped_at_the_first_failure_gets_a_warning(shop):
    report = json.loads(STRYKER.read_text())
    report["config"]["disableBail"] = False
    assert "disableBail" in shop.sooner("import", shop.report("a.json", json.dumps(report))).stderr


def test_stryker_without_killers_is_refused(shop):
    path = shop.report("a.json", STRYKER.read_text().replace("killedBy", "other"))
    assert "which tests kill" in shop.sooner("import", path, status=3).stderr


def test_unknown_killers_and_paths_are_reported(shop):
    record(shop, JAVA_TESTS[:-1])
    assert "such as shop.OldTest#rounds, match no" in shop.sooner("import", PIT).stderr
    moved = shop.report("moved.xml", PIT.read_text().replace("Cart.java", "Gone.java"))
    assert "--map" in shop.sooner("import", moved, status=3).stderr


def test_a_report_in_a_folder_is_left_alone(shop):
    shop.write({"out/mutations.xml": "<mutations><killingTest/></mutations>",
                "out/a.tap": "1..1\nok 1\n"})
    assert "skipped the mutation report" in shop.sooner("import", "out").stderr
