"""The Churn view's lists: changes, their tests, and hot spots."""
import re

import pytest
from conftest import FIRST, SECOND
from project import lcov
from screen import Explorer


def words(explorer, title):
    """The rows under a pane's column titles, without bars and the cursor."""
    rows = (re.sub("[█▏▎▍▌▋▊▉]", "", row[1:]).split() for row in explorer.pane(title)[2:-1])
    return [" ".join(row) for row in rows if row]


def diversities(project, *args):
    return {unit["name"]: f"{unit['diversity']:.2f}"
            for unit in project.json("churn", *args)["units"]}


def test_units_are_sorted_and_agree_with_the_command(calc):
    known = diversities(calc, "v1..v2")
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("2")
        assert words(explorer, "Changes") == [f"calc.c {known['sum']} 2",
                                              f"~ sum {known['sum']} 1 loop condition",
                                              f"~ greet {known['greet']} 1 string"]
        assert "sum" in explorer.press("k") and "1 of 2" in explorer.pane("Changes")[-1]
        explorer.press("/gree", "Enter")
        assert "goodbye" in "".join(explorer.pane("Source of greet"))
        explorer.press("v")
        assert [row.split()[1] for row in words(explorer, "Changes")] == ["sum", "greet"]
        assert "greet" in explorer.selected("Changes")


def test_diversities_follow_the_weights_and_the_selection_stays(calc):
    known = diversities(calc, "v1..v2", "--set", "weight.string=1")
    with Explorer(calc, "v1..v2", size=(100, 24)) as explorer:
        explorer.press("2")
        explorer.press("W", "/string", "Enter", "l" * 30)
        assert [row.split()[1:3] for row in words(explorer, "Changes")[1:]] == [
            ["greet", known["greet"]], ["sum", known["sum"]]]
        assert f"Source of sum, diversity {known['sum']}" in explorer.text
        assert "Kernel" not in explorer.press("q")


def test_untested_and_unknown_are_told_apart(project):
    old = {"a.c": "int limit = 1;\nint part(int n)\n{\n\tif (n)\n\t\treturn limit + 1;\n"
                  "\treturn 2;\n}\nint never(void)\n{\n\treturn 3;\n}\n",
           "b.c": "int far(void)\n{\n\treturn 4;\n}\n", "c.c": "int same;\n", "notes.txt": "a",
           "run.sh": "echo 1\n"}
    project.commit(old, tag="v1")
    project.sooner("import", project.report("v1.info", lcov({"low": {"a.c": [2, 4, 6]}})))
    new = {path: re.sub("[134]", "9", text) for path, text in old.items()}
    project.commit({**new, "a.c": new["a.c"] + "void fresh(void) {}\n", "notes.txt": "b",
                    "c.c": "int same; /* remark */\n"}, tag="v2")
    with Explorer(project, "v1..v2", size=(200, 50)) as explorer:
        explorer.press("2")
        rows = "\n".join(words(explorer, "Changes: 2 with edits that no test reaches, 4 of unk"))
        for expected in (r"part \S+ 1 ! in part", r"never \S+ 0 ! no test", r"\+ fresh \? new",
                         r"far \S+ \? unmeasured", r"limit \S+ \? outside", "c.c no unit changed",
                         "notes.txt not compared", r"run.sh \S+ \? \w+"):
            assert re.search(expected, rows), expected
        seen = set()
        for _ in range(2):
            explorer.press("!")
            seen.add(explorer.selected("Changes").split()[1])
            assert re.match(r"0\.\d\d +!0", explorer.selected("Source"))
        assert seen == {"part", "never"}
        assert "its file has no coverage" in explorer.press("/far", "Enter")
        assert "notes.txt: not compared." in explorer.press("G", "Enter")


def test_without_coverage_nothing_is_zero(bare_history):
    with Explorer(bare_history, "v1..v2") as explorer:
        explorer.press("2")
        assert all(" ?" in row for row in words(explorer, "Changes: 2 of unknown reach"))
        assert "Unknown" in explorer.press("T")
        assert "Nothing differs" in explorer.press("q", "Enter", ":", "v1..v1", "Enter")


def test_from_a_unit_to_its_test_in_compare_and_back(calc):
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("2", "T")
        assert words(explorer, "Tests of sum") == ["1 ✗ sums 1/1 2.0 s"]
        explorer.press("J")
        explorer.press("Enter")
        assert "greets" in explorer.selected("A combined-tk")
        assert "Tests of greet" in explorer.press("q")
        assert "the tests that reach sum: 1" in explorer.press("K", "m")


def test_from_a_test_to_the_changes_that_it_covers(calc):
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("j", "C")
        assert [row.split()[1] for row in words(explorer, "Changes covered by greets")[1:]] == [
            "greet"]
        explorer.press("q")
        assert "greets" in explorer.selected("A combined-tk")
        assert "not known to cover any" in explorer.press("G", "C")
        explorer.press("a")
        assert len(words(explorer, "Changes")) == 3


def test_a_declaration_leads_to_its_mentions_and_their_tests(demo):
    with Explorer(demo, "v1.8..v1.9", size=(200, 50)) as explorer:
        assert "coverage cannot see it; 2 planted faults survive; mentioned in" \
            in explorer.press("2", "z")
        explorer.press("z", "T")
        assert re.match(r"mentioned in find_exact +units.c:\d+", explorer.selected("Tests"))
        explorer.press("/fuel", "Enter")
        assert "✗" in explorer.selected("Tests of units")
        explorer.press("C")
        assert "~ units" in explorer.selected("Changes covered by fuel_economy")


@pytest.mark.threads
def test_hot_spots_lead_to_the_latest_pair(calc):
    calc.commit({"calc.c": SECOND.replace("goodbye all", "so long").replace("2 * n", "3 * n")},
                "v4")
    calc.commit({"calc.c": FIRST.replace("hello", "so long").replace("2 * n", "3 * n")}, "v5")
    spots = calc.json("churn", "--hot-spots", 9)["hot_spots"]
    with Explorer(calc, "v2..v3") as explorer:
        explorer.press("2", "H")
        rows = [row.split() for row in words(explorer, "Hot spots of 4 pairs, v1 to v5")]
        assert [row[:3] for row in rows] == [
            [str(spot["changes"]), f"{spot['diversity']:.2f}", spot["name"]] for spot in spots]
        assert {row[2]: row[4:] for row in rows} == {
            "sum": ["▄··▄", "v5"], "greet": ["▄·▄·", "v4"], "twice": ["·▄··", "v3"]}
        assert "v3 → v4" in explorer.press("/greet", "Enter", "Enter")
        assert "greet" in explorer.selected("Changes")
        explorer.press("q")
        assert "greet" in explorer.selected("Hot spots")


def test_every_pane_in_ascii_and_at_the_least_size(demo):
    with Explorer(demo, "v1.0..v1.1", size=(200, 50), env={"LC_ALL": "C"}) as explorer:
        for size in (200, 50), (80, 40), (80, 24), (50, 14):
            explorer.resize(*size)
            for keys, title in [("2", "Changes"), ("\r", "Source"), ("y", "Trees"), ("T", "Tests"),
                                ("W", "Kernel"), ("qqH", "Hot spots"), ("q", "Changes")]:
                assert explorer.press(keys).isascii() and explorer.pane(title)
