"""The Triage view: the slider, rules, exports, and running the selection."""
import csv
import os
import select
import signal
from xml.etree import ElementTree

import pytest
from project import WAIT_SECONDS, junit
from screen import Explorer

FASTEST = ("--set", "ui.strategies=fastest,given")


def triage(project, *args, **options):
    explorer = Explorer(project, *FASTEST, *args, **options)
    explorer.press("3")
    return explorer


def rows(explorer):
    """Each test's mark and name, or "|" for the dividing line."""
    words = [row[1:].split() for row in explorer.pane("Tests")[2:-1] if row.strip()]
    return ["|" if row[0] == "───" else row[1] if row[0].isdigit() else f"{row[0]} {row[2]}"
            for row in words]


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
@pytest.mark.threads
def test_the_slider_parts_the_ranking(calc, size):
    with triage(calc, "v1..v2", size=size) as explorer:
        assert rows(explorer) == ["run greets", "|", "sums", "halves", "broad"]
        assert "Budget 25% = 2.5 s" in explorer.text
        assert "1 of 4 tests, 1.0 s; reaches 50% of 2 reachable changes" in explorer.text
        assert "3 tests, 9.0 s; 3.0 s can reach all" in explorer.text
        assert "last 1 failing run, this budget would have caught 0%" in explorer.text
        assert "would have caught 100%" in explorer.press("l")
        assert rows(explorer) == ["run greets", "run sums", "|", "halves", "broad"]
        explorer.press("b", "3tests", "Enter")
        assert rows(explorer)[3] == "|"
        assert "is no budget" in explorer.press("b", "soon", "Enter")
        explorer.press("f")
        assert rows(explorer) == ["run greets", "run sums", "run broad", "|", "halves"]
        assert "too little history" in explorer.press("%", "Enter")
        assert "the budget is 30%" in explorer.press("%", "50%", "Enter")


def test_blind_spots_come_first_and_lead_to_the_change(calc):
    calc.write({"calc.c": (calc.path / "calc.c").read_text() + "int one(void) { return 1; }\n"})
    with triage(calc, "v2") as explorer:
        assert "Blind spots" in explorer.lines[1]
        for heading in ("1 added unit", "1 file that coverage", "coverage from v1, 1 commit old"):
            assert heading in "\n".join(explorer.pane("Blind spots"))
        explorer.press("B", "j")
        assert explorer.selected("Blind spots").endswith("reached by broad")
        explorer.press("b", "100%", "Enter", "g", "j")
        assert explorer.selected("Blind spots").startswith("calc.c:20 one")
        assert "notes.txt is not compared" in explorer.press("/", "notes", "Enter", "Enter")
        explorer.press("g", "Enter")
        assert " one " in explorer.selected("Changes")
        assert "Blind spots" in explorer.press("q")


def test_rules_are_literal_and_saved(bare_history):
    seconds = {"t[*]": 4, "t[a]": 3, "quick": 1}
    table = "".join(f"1,{test},{time},pass\n" for test, time in seconds.items())
    report = bare_history.report("ci.csv", "cycle,test,duration,verdict\n" + table)
    bare_history.sooner("import", report)
    with triage(bare_history, "v1..v2") as explorer:
        explorer.press("G", "p")
        assert rows(explorer) == ["pin t[*]", "|", "quick", "t[a]"]
        explorer.press("L", "j", "X")
        assert "out quick" in rows(explorer)
        explorer.press("S")
        assert bare_history.ids("--budget", "100%", "-s", "fastest") == ["t[a]", "t[*]"]
        assert bare_history.ids("--budget", "0%") == ["t[*]"]
        assert "Released t[*]" in explorer.press("g", "p")
        explorer.press("S")
    assert bare_history.ids("--budget", "0%") == []


@pytest.mark.parametrize("name", ['say["a; b"] #1', r"path[c:\new\?]", "tab[\t]"])
def test_any_name_can_be_pinned_and_released(bare_history, name):
    quoted = name.replace('"', '""')
    table = f'cycle,test,duration,verdict\n1,"{quoted}",1,pass\n1,other,2,pass\n'
    bare_history.sooner("import", bare_history.report("ci.csv", table))
    with triage(bare_history, "v1..v2") as explorer:
        explorer.press("j", "p", "S")
        assert bare_history.ids("--budget", "0%") == [name]
        explorer.press("g", "p", "S")
    assert bare_history.ids("--budget", "0%") == []


def test_exports_match_the_command_and_never_replace_unasked(calc):
    options = ("v1..v2", "-s", "fastest", "--budget", "25%")
    selection = calc.path / "sooner-selection.txt"
    selection.write_text("mine")
    with triage(calc, "v1..v2") as explorer:
        assert "Replace sooner-selection.txt?" in explorer.press("E", "Enter", "Enter")
        explorer.press("Enter")
        assert selection.read_text() == "mine"
        explorer.press("E", "Enter", "Enter", "y", "Enter")
        explorer.press("E", "j", "Enter", "Enter")
        explorer.press("E", "jj", "Enter", "Enter")
        explorer.press("E", "G", "Enter", "Enter")
        assert "cannot write" in explorer.press("E", "Enter", "Ctrl-U", "no/such", "Enter")
    assert selection.read_text() == "greets\n"
    assert (calc.path / "sooner-least.txt").read_text() == "greets\nsums\n"
    assert (calc.path / "sooner-remainder.txt").read_text().split() == calc.ids(*options, "--rest")
    assert (calc.path / "sooner-summary.md").read_text() == calc.sooner(
        "rank", *options, "--format", "markdown").stdout


def test_charts_are_written_as_svg_and_csv(calc):
    calc.git("tag", "<b>&", "v2")
    with triage(calc, "v1..<b>&") as explorer:
        assert "Wrote sooner-triage.svg and sooner-triage.csv" in explorer.press("w", "Enter")
        explorer.press("1")
        assert "Wrote both.svg and both.csv" in explorer.press("w", "Ctrl-U", "both.svg", "Enter")
    picture = ElementTree.parse(calc.path / "sooner-triage.svg").getroot()
    assert "Gain by budget: v1..<b>&, by fastest" in list(picture.itertext())
    points = list(csv.reader((calc.path / "sooner-triage.csv").open()))
    assert points[0] == ["series", "seconds", "share"]
    assert ["changes reached", "2.5", "0.5"] in points
    assert ["failing runs caught", "3", "1"] in points
    assert ["fastest", "4", "1"] in list(csv.reader((calc.path / "both.csv").open()))


@pytest.fixture
def runnable(calc):
    """sums fails, and broad tells its process id through a pipe and then never ends."""
    os.mkfifo(calc.outside / "pid")
    script = calc.report("test.sh", f"""
        case $1 in
        sums) echo 'wanted 6, got 10'; exit 1;;
        broad) echo $$ > '{calc.outside}/pid'; exec sleep 1000;;
        esac""")
    with (calc.path / ".sooner").open("a") as settings:
        settings.write("[runner]\nname = generic\n"
                       "list = printf '%s\\\\n' greets sums halves broad\n"
                       f"run = sh {script} $1\n")
    return calc


def start_endless_run(explorer, project):
    explorer.press("b", "100%", "Enter")
    explorer.press("r")
    explorer.send_until("3 done, 1 failed", "y", "Enter")
    return os.pidfd_open(int((project.outside / "pid").read_text()))


@pytest.mark.threads
def test_a_run_shows_its_command_first_and_then_a_failures_output(runnable):
    with triage(runnable, "v1..v2") as explorer:
        assert "printf" in explorer.press("l", "r")
        assert "Nothing was run" in explorer.press("Enter")
        assert runnable.json("replay")["cycles"] == 2
        explorer.press("r")
        assert "1 passed, 1 failed" in explorer.press("y", "Enter")
        assert "last 2 failing runs" in explorer.text
        assert explorer.selected("Ran").startswith("FAIL sums")
        assert "wanted 6, got 10" in explorer.press("Enter")


@pytest.mark.parametrize("ending", ["Ctrl-K", "Ctrl-C", "Q", signal.SIGTERM, signal.SIGHUP])
@pytest.mark.threads
def test_a_stopped_run_keeps_its_verdicts_and_leaves_no_child(runnable, ending):
    with triage(runnable, "v1..v2") as explorer:
        child = start_endless_run(explorer, runnable)
        if ending in ("Ctrl-K", "Ctrl-C"):
            explorer.send("q", ending)
            assert "Stopped: 2 passed, 1 failed" in explorer.press()
        elif ending == "Q":
            explorer.send("Q")
            assert explorer.finish() == 0
        else:
            explorer.process.send_signal(ending)
            assert explorer.finish() == -ending
            assert explorer.is_restored
    assert select.select([child], [], [], WAIT_SECONDS)[0], "the test is still running"
    os.close(child)
    assert runnable.json("replay")["failing_cycles"] == 2


@pytest.mark.threads
def test_the_other_views_load_while_tests_run_and_then_show_the_results(runnable):
    with triage(runnable, "v1..v2") as explorer:
        child = start_endless_run(explorer, runnable)
        explorer.send_until("2 cycles", "4")
        explorer.send_until("greet", "2")
        explorer.send_until("twice", "]")
        explorer.send_until("K in Triage stops them", "P")
        explorer.send_until("3 done", "3")
        explorer.send_until("2 cycles", "4")
        explorer.send_until("K in Triage stops them", "q")
        explorer.send("3", "Ctrl-K")
        assert "3 cycles" in explorer.press("4")
    os.close(child)


def test_a_broken_runner_is_no_pass(runnable):
    with triage(runnable, "--set", "runner.list=false", "v1..v2") as explorer:
        explorer.press("r")
        assert "The run broke down" in explorer.press("y", "Enter")


def test_small_windows_and_missing_data_are_drawn(bare_history):
    with triage(bare_history, size=(50, 14)) as explorer:
        assert "No tests were found" in explorer.text
        assert "no selection" in explorer.press("l", "L", "p", "B", "Enter", "B", "r")
        report = bare_history.report("v1.xml", junit({"one": 1}))
        bare_history.sooner("import", "--at", "v1", report)
        assert "no coverage of" in explorer.press("R")


def test_a_narrow_window_cuts_off_no_figure(calc):
    with triage(calc, "v1..v2", size=(50, 20)) as explorer:
        rows = [row.strip() for row in explorer.pane("Budget")]
        assert rows[2].endswith("reaches 50%") and rows[4].endswith("catches 0%")
