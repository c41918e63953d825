"""The Compare view shows what the commands compute, and follows its keys."""
import re

import pytest
from screen import Explorer


def ranking(explorer, title):
    return re.findall(r"greets|sums|broad|halves", "\n".join(explorer.pane(title)))


def legend(explorer, label):
    return re.search(rf"[A-H] {label}( = .)? +(\S+) +(\S+)%", explorer.text).groups()


def test_rankings_are_those_of_rank(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "v1 → v2   2 changed  0 deleted  0 added  2 unchanged" in explorer.lines[0]
        assert ranking(explorer, "A combined-tk") == ["sums", "greets", "broad", "halves"]
        assert ranking(explorer, "B total") == calc.ids("v1..v2", "-s", "total")
        # It fails, covers no deleted or unchanged unit, and total has it two places later.
        assert re.fullmatch(r"1 ✗ sums +1 0 0 0\.\d\d +▲2", explorer.selected("A combined-tk"))


def test_the_legend_follows_the_cursor_the_curve_and_the_axis(calc):
    with Explorer(calc, "v1..v2", size=(132, 40)) as explorer:
        assert "CovProfit, all lines" in explorer.press("c")
        # Of 7 lines, 4 come with the first test, 1 with the second and 2 with the third.
        assert legend(explorer, "combined-tk") == (None, "0.696", "57.1")
        explorer.press("j")
        assert legend(explorer, "combined-tk")[2] == "71.4"
        assert "CovProfit, changed code" in explorer.press("c")
        assert legend(explorer, "combined-tk")[2] == "100.0"
        assert "Faults found" in explorer.press("c")
        assert legend(explorer, "combined-tk")[1] == "0.875"
        assert "APFDc" in explorer.press("t")
        assert legend(explorer, "combined-tk")[1] == "0.900"
        assert "minus B" in explorer.press("t", "d")
        assert legend(explorer, "combined-tk")[2] == "+100.0"
        assert "minus A" in explorer.press("D")
        explorer.resize(80, 24)
        assert re.search(r"B total +0.375", "".join(explorer.pane("Faults")[-3:]))


def test_equal_curves_are_named_as_such(calc):
    with Explorer(calc, "--set", "ui.strategies=given,combined", "v1..v2") as explorer:
        explorer.press("c")
        assert legend(explorer, "combined")[0] == " = A"


@pytest.mark.threads
def test_a_weight_reorders_marks_resets_and_saves(calc):
    with Explorer(calc, "v1..v2") as explorer:
        start = len(explorer.output)
        explorer.press("W", "/operator", "Enter", "h" * 20)
        assert "0.00" in explorer.selected("Kernel")
        assert ranking(explorer, "A combined-tk")[0] == "greets"
        assert "↑".encode() in explorer.output[start:]
        assert b"Loading" not in explorer.output[start:]
        assert "Saved" in explorer.press("S")
        assert calc.ids("v1..v2", "-s", "combined-tk")[0] == "greets"
        explorer.press("0")
        assert ranking(explorer, "A combined-tk")[0] == "sums"


@pytest.mark.threads
def test_stepping_marking_and_typing_pairs(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "Coverage from v1." in explorer.status
        assert "no older pair" in explorer.press("[")
        assert "v2 → v3   1 changed" in explorer.press("]")
        assert "Coverage from v1, 1 commit old; 2 units unmeasured" in explorer.status
        assert "v1 → v3   3 changed" in explorer.press("m", "[", "[")
        assert "v3 → v2" in explorer.press("Esc", ":v3..v2", "Enter")
        assert "nonesuch" in explorer.press(":nonesuch", "Enter")
        assert "v3 → v2" in explorer.lines[0]


def test_the_version_list_has_churn_coverage_and_commits(calc):
    with Explorer(calc, "v1..v2", size=(200, 50)) as explorer:
        rows = explorer.pane("Tags")
        assert re.match(r" v1 +● ", rows[1])
        assert re.match(r"›v2 +▁ +2 .*Count the last one too", rows[2])
        explorer.press("v")
        assert any("Take notes" in row for row in explorer.pane("Commits"))


def test_older_versions_load_on_demand(project):
    commits = "".join(
        f"commit refs/heads/main\ncommitter t <t@example.org> {1700000000 + n} +0000\n"
        f"data <<END\nstep {n}.\nEND\nM 644 inline a.c\ndata <<END\nint a = {n};\nEND\n"
        for n in range(260))
    project.call("git", "fast-import", "--quiet", input=commits)
    project.git("reset", "-q", "--hard")
    with Explorer(project, size=(200, 50)) as explorer:
        assert "Last commits" in explorer.text
        explorer.press("Tab", "g")
        explorer.press("g")
        assert "step 1." in explorer.selected("Commits")


def test_it_opens_on_the_newest_pair_that_differs(calc, reports):
    calc.sooner("import", "--at", "v3", *reports)
    with Explorer(calc) as explorer:
        assert "v2 → v3" in explorer.lines[0]


def test_granularity(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "v1 → v2   1 changed" in explorer.press("u", "u")
        assert explorer.status == "A unit is now a file."


@pytest.mark.threads
def test_without_coverage_it_says_what_to_type_and_then_reloads(bare_history, reports):
    with Explorer(bare_history, "v1..v2") as explorer:
        assert "2 changed" in explorer.lines[0]
        assert "sooner collect --at v1" in explorer.text
        assert re.search(r"total \* +unavailable: needs coverage", explorer.press("s"))
        bare_history.sooner("import", "--at", "v1", *reports)
        explorer.press("Esc", "R")
        assert ranking(explorer, "A combined-tk")[0] == "sums"


def test_the_menu_switches_strategies(calc):
    with Explorer(calc, "v1..v2", size=(200, 50)) as explorer:
        explorer.press("s", "/fastest", "Enter", "Space", "q")
        assert ranking(explorer, "C fastest") == ["greets", "sums", "halves", "broad"]
        explorer.press("s", "/fastest", "Enter", "Space", "/combined-tk", "Enter", "Space")
        assert "at least one strategy" in explorer.press("g", "/] total", "Enter", "Space")


def test_search_follow_and_details(calc):
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("/HAL")
        assert "No match" in explorer.status
        explorer.press("Ctrl-U", "hal")
        assert "halves" in explorer.selected("A combined-tk")
        explorer.press("Esc")
        assert "sums" in explorer.selected("A combined-tk")
        explorer.press("f")
        assert explorer.selected("B total").startswith("3 ✗ sums")
        explorer.press("g", "F")
        details = explorer.press("Enter")
        assert "covers 1 changed statement in sum" in details
        assert any(re.fullmatch(" verdict +fails on v2 +", row) for row in explorer.pane("Test"))


def test_zooming_a_pane_and_going_back(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "Tags" not in explorer.press("z")
        assert "Tags" in explorer.press("q")
        explorer.send("q")
        assert explorer.finish() == 0 and explorer.is_restored
