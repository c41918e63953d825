"""Compare's table over all pairs shows what eval computes, and leads to a pair."""
import pytest
from screen import Explorer


@pytest.mark.threads
def test_the_table_is_that_of_eval_and_enter_goes_to_a_pair(calc):
    report = calc.json("eval", "--all", "-s", "combined-tk,total")
    with Explorer(calc, "v2..v3") as explorer:
        assert "All pairs: APFD, known on 1 pair" in explorer.press("a")
        assert "Too few pairs" in explorer.text
        means = [line.replace("›", "").split()[2] for line in explorer.pane("All pairs")[2:4]]
        assert means == [f"{row['apfd']:.3f}" for row in report["strategies"]]
        assert explorer.selected("Pairs").split() == "v1..v2 2 0 2 1 0.875 0.375".split()
        assert "-0.500" in explorer.text
        assert "+0.500" in explorer.press("Tab", "j", "Enter")
        assert "APSC, known on 2 pairs" in explorer.press("h")
        assert "Not scored, as no faults were planted" in explorer.press("h")
        assert "All pairs" not in explorer.press("Tab", "Enter")
        assert "v1 → v2" in explorer.lines[0]


def test_the_table_follows_the_settings_and_closes(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "B given" in explorer.press("a", "o", "ui.strategies=total,given", "Enter")
        assert "All pairs" not in explorer.press("Esc")
        assert "All pairs" not in explorer.press("a", "2", "1")
