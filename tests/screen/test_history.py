"""The History view, on the demo and on a table without a repository."""
import csv
import re
import subprocess

import pytest
from screen import Explorer

WIDE = (160, 45)
LARGE_SUITE = 40000
TABLE = "cycle,test,duration,verdict\n" + "".join(
    f"{cycle},{test},{seconds},{int(fails)}\n" for cycle in range(1, 25)
    for test, seconds, fails in [("steady", 4, False), ("left", 1, cycle % 6 < 3),
                                 ("right", 1, cycle % 6 < 3), ("flicker", 2, cycle % 2)])


def league(explorer, measure="APFD"):
    """{strategy: its score}"""
    rows = explorer.pane("League")
    column = rows[1].split().index(measure) + 1
    return {row[1:].split()[1]: row[1:].split()[column] for row in rows
            if re.match(r".[A-H] [a-z-]+ +\d", row)}


def replayed(project, names, measure, *options):
    report = project.json("replay", "-s", ",".join(names), *options)
    return {each["name"]: f"{each[measure]:.3f}" for each in report["strategies"]}


@pytest.fixture
def table(folder):
    folder.sooner("--db", "h.db", "import", folder.report("h.csv", TABLE))
    return folder


def test_the_league_has_the_numbers_of_replay(demo):
    with Explorer(demo, size=WIDE) as explorer:
        assert "126 cycles" in explorer.press("4")
        scores = league(explorer)
        assert len(scores) == 5
        assert scores == replayed(demo, scores, "apfd")
        assert "clearly behind" in next(row for row in explorer.pane("League") if "random" in row)
        assert "words" not in "".join(explorer.pane("A blend"))


@pytest.mark.threads
def test_the_budget_and_the_settings_are_live(demo):
    with Explorer(demo, size=WIDE) as explorer:
        explorer.press("4")
        explorer.press("W", "/cost", "Enter", "l" * 10)
        costly = replayed(demo, ["blend"], "apfd", "--set", "blend.cost=1")
        assert league(explorer)["blend"] == costly["blend"] != replayed(
            demo, ["blend"], "apfd")["blend"]
        explorer.press("0", "-" * 18)
        scores = league(explorer, "NAPFD")
        assert scores == replayed(demo, scores, "napfd", "--budget", "10%")


def test_without_a_repository_it_opens_on_the_history(table):
    with Explorer(table, "--db", "h.db") as explorer:
        assert "24 cycles" in explorer.lines[0]
        explorer.press("s", "/bloom", "Enter", " ", "Esc")
        assert "bloom" in league(explorer)


def test_a_test_has_its_record_and_companions(table):
    with Explorer(table, "--db", "h.db", size=WIDE) as explorer:
        explorer.press("T", "/flicker", "Enter")
        assert re.match(r"flicker +12 +100% *(✗·){12}", explorer.selected("Tests"))
        explorer.press("/left", "Enter")
        record = explorer.pane("Test left")
        assert "12 of 24 runs" in record[1]
        assert re.search(r"right +12 +100%", "".join(record))


def test_a_cycle_shows_each_order_with_its_failures(table):
    with Explorer(table, "--db", "h.db", size=WIDE) as explorer:
        explorer.press("O", "[")
        orders = "".join(explorer.pane("Cycle 23"))
        assert orders.count("✗ flicker") == len(league(explorer))
        assert "✗ left" not in orders


def test_the_chart_is_written(table):
    with Explorer(table, "--db", "h.db") as explorer:
        explorer.press("w", "Ctrl-U", "scores.csv", "Enter")
        rows = csv.DictReader((table.path / "scores.csv").read_text().splitlines())
        last = {row["series"]: row["value"] for row in rows}
        assert {name: f"{float(value):.3f}" for name, value in last.items()} == league(explorer)


def test_with_no_history_it_says_what_to_type(project):
    project.commit({"a.c": "int a;\n"})
    with Explorer(project) as explorer:
        assert "sooner import FILE" in explorer.press("4")
        explorer.press("T", "O", "W", "l", "F", "[", ">", "-", "v", "w", "0", "Enter")


def test_ascii_alone(table):
    with Explorer(table, "--db", "h.db", env={"LC_ALL": "C"}) as explorer:
        for keys in ("T", "Enter", "O", "W"):
            assert explorer.press(keys).isascii()


def test_a_click_selects_a_cycle_or_a_test(table):
    with Explorer(table, "--db", "h.db", "--set", "ui.mouse=on", size=WIDE) as explorer:
        explorer.click("┴10")
        assert explorer.status.startswith("Cycle 10:")
        explorer.click("steady")
        assert "0 of 24 runs" in explorer.pane("Test steady")[1]


def test_reloading_takes_in_new_cycles(table):
    with Explorer(table, "--db", "h.db") as explorer:
        table.sooner("--db", "h.db", "import",
                     table.report("more.csv", "cycle,test,verdict\n25,steady,fail\n"))
        assert "25 cycles" in explorer.press("R")
        scores = league(explorer)
        assert scores == replayed(table, scores, "apfd", "--db", "h.db")


@pytest.mark.threads
def test_a_replay_that_was_left_ends_on_coming_back(demo):
    with Explorer(demo, size=WIDE) as explorer:
        explorer.press("4", "1")
        explorer.press("4")
        scores = league(explorer)
        assert len(scores) == 5 and scores == replayed(demo, scores, "apfd")


@pytest.mark.threads
def test_the_league_follows_the_changes_and_their_weights(demo):
    with Explorer(demo, size=WIDE) as explorer:
        count = demo.json("replay", "-s", "blend")["cycles_with_change"]
        assert count > 0
        assert f"{count} with change" in explorer.press("4")
        explorer.press("o", "weight.control=0", "Enter")
        wanted = replayed(demo, ["blend"], "apfd", "--set", "weight.control=0")
        assert league(explorer)["blend"] == wanted["blend"]


@pytest.fixture
def large(folder):
    """Two cycles so large that codynaq would take long."""
    rows = "".join(f"{cycle},t{test},{int(test == cycle)}\n"
                   for cycle in (1, 2) for test in range(LARGE_SUITE))
    folder.sooner("--db", "h.db", "import", folder.report("h.csv", "cycle,test,verdict\n" + rows))
    return folder


def league_row(explorer, name):
    return next(row for row in explorer.pane("League") if re.match(f".[A-H] {name} ", row))


@pytest.mark.threads
def test_a_slow_strategy_waits_to_be_asked_and_escape_stops_it(large):
    with Explorer(large, "--db", "h.db") as explorer:
        assert "slow: not run" in league_row(explorer, "codynaq")
        assert "codynaq is slow on so many tests; Enter" in explorer.text
        assert set(league(explorer)) == {"blend", "rocket", "retecs", "random"}
        explorer.press("/codynaq", "Enter")
        explorer.send_until("replaying…", "Enter")
        assert "Stopped the replay" in explorer.press("Esc")
        assert "stopped" in league_row(explorer, "codynaq")
        explorer.press("g", "Enter")
        assert "slow: not run" in league_row(explorer, "codynaq")


def test_the_command_warns_of_a_slow_strategy_before_it_starts(large):
    assert "slow" not in large.sooner("--db", "h.db", "replay", "-s", "codynaq-flexi").stderr
    with large.background("--db", "h.db", "replay", stderr=subprocess.PIPE) as replay:
        assert "codynaq is slow" in replay.stderr.readline()


def test_cycles_that_rest_on_estimated_reach_are_counted(project):
    files = {"lib.py": "def one():\n    return 1\n",
             "test_lib.py": "import lib\ndef test_one():\n    assert lib.one() == 1\n"}
    rows = ["cycle,test,verdict,commit"]
    for cycle, verdict in enumerate(["pass", "fail"], 1):
        project.commit({**files, "lib.py": files["lib.py"].replace("1", str(cycle))})
        commit = project.call("git", "rev-parse", "HEAD").stdout.strip()
        rows.append(f"{cycle},test_lib.py::test_one,{verdict},{commit}")
    project.sooner("import", project.report("h.csv", "\n".join(rows) + "\n"))
    with Explorer(project, size=WIDE) as explorer:
        assert "1 with estimated reach" in explorer.press("4")
