"""The exercise: its scores, its files, and the verdicts that it keeps from the other views."""
import re
import shutil

import pytest
from screen import Explorer

EXERCISE = ("5", "G", "k", "Enter")


def task(explorer):
    return " ".join(" ".join(line[1:-1] for line in explorer.lines[2:4]).split())


def pick(explorer, *names):
    for name in names:
        explorer.press("/", name, "Enter", "Enter")
    return task(explorer)


def test_the_column_the_chart_and_the_strategies_count_the_same_thing(calc):
    with Explorer(calc, "v1..v2", size=(100, 30)) as explorer:
        explorer.press(*EXERCISE)
        assert "Changes reached, as a guide" in explorer.text
        assert "1 test and 1.0 s you have 50.0% of the changes" in pick(explorer, "greets")
        explorer.press("c", "c")
        assert "Units covered" in explorer.text and re.search(r"broad +2 ", explorer.text)
        # Of four functions, greets and sums have one each, and broad two.
        assert task(explorer) == ("After 1 test and 1.0 s you have 25.0% of the units. "
                                  "Level with combined-tk. Behind total.")
        assert pick(explorer, "broad") == ("After 2 tests and 5.0 s you have 75.0% of the units. "
                                           "Ahead of combined-tk. Level with total.")
        assert "* you" in explorer.press("1")
        explorer.press("5")
        assert pick(explorer, "greets").startswith("After 1 test and 4.0 s")
        assert "Which tests would you run first?" in explorer.press("0")
        assert "* you" not in explorer.press("Enter", "q", "1") and "Faults found" in explorer.text


def test_the_order_is_written_for_any_command_and_scores_as_eval_does(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "Pick a test first" in explorer.press(*EXERCISE, "w")
        pick(explorer, "halves", "greets", "sums")
        assert "Wrote order.txt" in explorer.press("w", "Enter")
        assert "APFD" not in explorer.press("v", "n", "Enter")
        explorer.press("v", "y", "Enter")
        assert task(explorer).startswith("Your APFD is 0.375, with the first fault at test 3.")
        assert "3 ✗ sums" in explorer.text
    assert calc.ids("v1..v2", "-s", "@order.txt") == ["halves", "greets", "sums", "broad"]
    assert calc.json("eval", "v1..v2", "-s", "@order.txt")["strategies"][0]["apfd"] == 0.375


def test_picks_outlast_the_program_and_a_scored_order_is_final(calc):
    start = ("learn", "--here", "--range", "v1..v2", "--answers", "mine.txt", "exercise")
    with Explorer(calc, *start) as explorer:
        pick(explorer, "halves")
        assert "Which tests would you run first?" in explorer.press("]")
    with Explorer(calc, *start) as explorer:
        assert pick(explorer, "sums").startswith("After 2 tests")
        explorer.press("v", "y", "Enter")
    with Explorer(calc, *start) as explorer:
        assert task(explorer).startswith("Your APFD is 0.625")
        assert "has been scored" in explorer.press("Enter")
        assert "(practice)" in explorer.press("0", "/", "sums", "Enter", "Enter")
        assert "✗" not in explorer.text and "Your APFD is 0.875" in explorer.press("v")
    assert re.findall("pick: (.*)", (calc.path / "mine.txt").read_text()) == ["halves", "sums"]


# Each leads to a screen or a file of some view, and back.
TOUR = ["1", "Enter", "q", "F", "c", "c", "c", "t", "t", "a", "P", "W", "l", "h", "W", "]", "[",
        (":", "v2.1..v2.2", "Enter"), "Tab", "j", "Shift-Tab", ("/", "median_odd", "Enter"),
        "Enter", "q", ("w", "Enter"), "C", "2", "T", "T", "Enter", "y", "q", "3", "4", "R", "5",
        "c", "c", "s", "q", (";", "study", "Enter"), (";", "history-tests", "Enter")]


def tour(project):
    with Explorer(project, "v2.0..v2.1", size=(200, 55)) as explorer:
        screens = [explorer.press(*EXERCISE), explorer.press("Enter")]
        screens += [explorer.press(*[keys] if isinstance(keys, str) else keys) for keys in TOUR]
    return screens, (project.path / "sooner-compare.csv").read_text()


def test_no_view_depends_on_the_verdicts_while_the_exercise_is_open(demo, tmp_path):
    other = type(demo)(shutil.copytree(demo.path, tmp_path / "other/demo"), tmp_path / "other")
    other.sooner("import", "--at", "v2.1", other.report(
        "more.xml", '<testsuite><testcase name="modulo"><failure/></testcase></testsuite>'))
    assert len({project.json("eval", "v2.0..v2.1", "-s", "given")["strategies"][0]["apfd"]
                for project in (demo, other)}) == 2
    screens, exported = tour(demo)
    assert (screens, exported) == tour(other)
    for screen in screens:
        assert not re.search(r"✗|\d failing|fails on|APFD|aults found|surviv|planted,", screen)
        assert "plant faults" not in screen
        assert "v2.0 → v2.1" in screen and "Cycle" not in screen and "Budget" not in screen


@pytest.mark.parametrize("ending", [("q",), ("v", "y", "Enter")])
def test_the_verdicts_come_back(demo, ending):
    with Explorer(demo, "v2.0..v2.1") as explorer:
        assert "could give the verdicts away" in explorer.press(*EXERCISE, "Enter", "4")
        explorer.press(*ending)
        assert "2 failing" in explorer.status and "Faults found" in explorer.press("1")
        assert "survivor" in explorer.press("2") and "126 cycles" in explorer.press("4")


def test_the_exercise_on_matrices(folder):
    folder.sooner("--db", "m.db", "import",
                  "--coverage-matrix", folder.report("c.csv", "test,a,b\nx,1,1\ny,0,1\n"),
                  "--fault-matrix", folder.report("f.csv", "test,f,g\nx,0,1\ny,1,1\n"))
    with Explorer(folder, "--db", "m.db", "learn", "exercise") as explorer:
        assert "Units covered, as a guide" in explorer.press("j", "Enter")
        assert "Your APFD is 0.750" in explorer.press("v", "y", "Enter")
    marks = folder.sooner("--db", "m.db", "learn", "exercise", "--mark",
                          folder.outside / ".local/state/sooner").stdout
    assert ",matrix..faults,1,0.75,,0.5,,0.5,\n" in marks
