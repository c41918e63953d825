"""Planted faults in Compare, Churn and Triage and in Triage's reports, and the key for them."""
import json
import os
import re
import select

import pytest
from project import WAIT_SECONDS
from screen import Explorer

FASTEST = ("--set", "ui.strategies=fastest,given")
# Line, first column, column past the end, the code after, status and killers, for calc.c at v2.
MUTANTS = [
    (4, 23, 25, "<", "Killed", ["sums"]),
    (4, 23, 25, ">", "Killed", ["sums"]),
    (4, 23, 25, "!=", "Timeout", []),
    (4, 23, 25, "=<", "CompileError", []),
    (4, 18, 19, "1", "Survived", []),
    (10, 12, 25, '""', "Killed", ["greets"]),
    (10, 12, 25, "0", "NoCoverage", []),
]


def plant(project):
    mutants = [{"id": str(number), "mutatorName": "any", "replacement": after, "status": status,
                "killedBy": killers, "location": {"start": {"line": line, "column": start},
                                                  "end": {"line": line, "column": end}}}
               for number, (line, start, end, after, status, killers) in enumerate(MUTANTS)]
    source = project.git("show", "v2:calc.c")
    report = {"schemaVersion": "2", "thresholds": {"high": 80, "low": 60},
              "files": {"calc.c": {"language": "c", "source": source, "mutants": mutants}},
              "testFiles": {"": {"tests": [{"id": name, "name": name}
                                           for name in ("sums", "greets")]}}}
    project.sooner("import", "--at", "v2", project.report("mutation.json", json.dumps(report)))
    return project


@pytest.fixture
def released(bare_history, reports):
    """No test is known to fail on v2."""
    bare_history.sooner("import", "--at", "v1", *reports)
    return plant(bare_history)


def apfd(explorer):
    return re.search(r"A combined-tk( = .)? +(\S+)", "\n".join(explorer.pane("Planted")))[2]


def test_planted_faults_stand_in_for_real_ones_and_follow_the_weights(released):
    with Explorer(released, "v1..v2", size=(132, 40)) as explorer:
        assert "Planted faults found" in explorer.text
        assert "finds 3 of 5 planted faults, all it can, after 2 of 4 tests" in explorer.text
        # Of four tests, the first finds two faults and the second one: 1 - 4/12 + 1/8.
        assert apfd(explorer) == "0.792"
        explorer.press("W", "/operator", "Enter", "h" * 20)
        # The loop's edit counts for nothing, so sums goes last: 1 - 9/12 + 1/8.
        assert apfd(explorer) == "0.375"
        assert "CovProfit, changed code" in explorer.press("]")
        assert "P plant faults" in explorer.text
        assert "CovProfit, all lines" in explorer.press("[", "c")


def test_beside_real_faults_they_have_a_curve_of_their_own(calc):
    with Explorer(plant(calc), "v1..v2") as explorer:
        assert " Faults found" in explorer.text
        for title in "all lines", "changed code", "Planted faults found", " Faults found":
            assert title in explorer.press("c")


def test_churn_marks_a_survivor_on_its_line(released):
    with Explorer(released, "v1..v2") as explorer:
        explorer.press("2")
        assert re.match(r"~ sum .* \* survivor", explorer.selected("Changes"))
        assert "1 planted fault survives" in explorer.text
        assert re.findall(r"(\d+)([-+ ])\*", explorer.press("Enter")) == [("4", "+")]
        assert "no test finds it: '0' to '1'" in explorer.text
        assert "no test finds it" not in explorer.press("j")


def test_triage_counts_what_the_selection_finds_and_leads_to_a_survivor(released):
    with Explorer(released, *FASTEST, "v1..v2") as explorer:
        assert "this selection finds 1 of 5 planted faults; all tests find 3" in explorer.press("3")
        assert "1 change that tests run but do not check" in explorer.text
        assert "finds 3 of 5" in explorer.press("b", "3s", "Enter")
        explorer.press("B", "/calc.c:10", "Enter")
        assert explorer.selected("Blind").endswith("""'"goodbye all"' to '0'; no test runs it""")
        explorer.press("Enter")
        assert explorer.selected("Changes").startswith("~ greet")


def test_triage_shows_each_survivors_edit_where_one_row_is_too_short(released):
    with Explorer(released, "v1..v2", size=(140, 40)) as explorer:
        explorer.press("3")
        rows = [row.strip() for row in explorer.pane("Blind")]
        place = rows.index("calc.c:10 greet")
        assert rows[place + 1] == """planted: '"goodbye all"' to '0'; no test runs it"""
        assert """calc.c:10 planted: '"goodbye all"' to '0'""" in explorer.press("B")


def test_the_reports_say_the_same(released):
    rank = ("rank", "v1..v2", "-s", "fastest", "--budget", "25%")
    for form in ("text", "markdown"):
        report = " ".join(released.sooner(*rank, "--format", form).stdout.split())
        assert "this selection finds 1 of 5 planted faults; the whole suite finds 3" in report
        assert "1 change that tests run but do not check, and 1 that none runs" in report
        assert re.search(r"calc.c:4 sum\W+planted: '0' to '1'", report)
    report = released.json(*rank)
    assert report["planted"] == {"faults": 5, "found": 1, "found_by_suite": 3, "uncounted": 1}
    survivors, = (group["spots"] for group in report["blind_spots"] if group["kind"] == "survived")
    assert [(spot["line"], spot["name"]) for spot in survivors] == [(4, "sum"), (10, "greet")]
    assert released.json("rank", "v2..v3")["planted"] is None


@pytest.mark.parametrize("pair, why", [("v1..v2", "do not check"), ("v2..v3", "no faults are")])
def test_a_gate_stops_at_survivors_and_where_nothing_was_planted(released, pair, why):
    assert why in released.sooner("rank", pair, "--fail-on", "survived", status=1).stderr


def with_test(project, script):
    """One test, sums, which the script stands for."""
    with (project.path / ".sooner").open("a") as settings:
        settings.write("[runner]\nname = generic\nlist = echo sums\n"
                       f"run = sh {project.report('test.sh', script)} $1\n")
    return project


@pytest.mark.threads
def test_the_key_shows_the_command_and_then_plants(calc):
    with_test(calc, f"touch '{calc.outside}/ran'; grep -q 'i <= n;' calc.c")
    with Explorer(calc, "v1..v2") as explorer:
        assert "a temporary copy of v2" in explorer.press("P") and "echo sums" in explorer.text
        assert "Nothing was run" in explorer.press("Enter")
        assert not (calc.outside / "ran").exists()
        explorer.press("P")
        outcome = re.search(r"(\d+) killed, (\d+) survived", explorer.press("y", "Enter"))
        killed, survived = map(int, outcome.groups())
        assert killed > 0
        explorer.press("3", "b", "100%", "Enter")
        assert f"finds {killed} of {killed + survived} planted" in explorer.text


def test_the_command_that_was_shown_is_the_one_that_plants(calc):
    with_test(calc, f"touch '{calc.outside}/shown'")
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("P")
        with (calc.path / ".sooner").open("a") as settings:
            settings.write(f"run = touch '{calc.outside}/other'\n")
        explorer.press("y", "Enter")
    assert (calc.outside / "shown").exists() and not (calc.outside / "other").exists()


@pytest.mark.threads
def test_escape_stops_the_planting_and_its_test(calc):
    os.mkfifo(calc.outside / "pid")
    with_test(calc, f"echo $$ > '{calc.outside}/pid'; exec sleep 1000")
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("P")
        explorer.send("y", "Enter")
        child = os.pidfd_open(int((calc.outside / "pid").read_text()))
        explorer.send_until("2 cycles", "4")
        # In History, Esc would first stop a replay that is still under way.
        explorer.send_until("Faults are being planted", "1", "q")
        assert "Stopped, with 0 more" in explorer.press("Esc")
    assert select.select([child], [], [], WAIT_SECONDS)[0], "the test is still running"
    os.close(child)
