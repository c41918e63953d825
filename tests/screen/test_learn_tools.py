"""The step-through, on a project of the user's own and on the demo."""
import re

import pytest
from screen import Explorer

STEPS = ("5", "G", "Enter")


def prose(explorer, title):
    return " ".join(" ".join(explorer.pane(title)[1:-1]).split())


def test_the_steps_of_a_small_project(calc):
    with Explorer(calc, "--set", "ui.strategies=additional,combined,rocket", "v1..v2") as explorer:
        explorer.press(*STEPS)
        assert "Pick 1, broad: 2 - 0 already covered = 2" in prose(explorer, "additional")
        assert re.search(r"halves +1 - 1 already covered = 0", explorer.press("Space"))
        assert "Where it stands" in explorer.press("Enter")
        explorer.press("q")
        explorer.press("G")
        assert "round 2 starts from nothing" in prose(explorer, "additional")
        explorer.press("f")
        assert "Pick 1, greets: 1 + 0 = 1, then 0 2 of the 4 left" in prose(explorer, "combined")
        explorer.press("f")
        assert "Pick 1, greets: 0.7(-1) = -0.7" in prose(explorer, "rocket")


def test_a_strategy_without_its_input_says_so(bare_history, reports):
    bare_history.sooner("import", "--at", "v1", reports[1])
    with Explorer(bare_history, "v1..v2") as explorer:
        assert "combined-tk needs coverage" in explorer.press(*STEPS, "j", "Enter")
        assert "Nothing is known of what the" in explorer.press("q", "k", "Enter", "Enter")


def value_of(working):
    """What the left side of a filled formula comes to."""
    if working in ("no runs", "never failed"):
        return 0
    text = re.sub(r"(?!e-\d)[a-z]+", "", working).replace("^", "**")
    return eval(re.sub(r"(\d)\(", r"\1 * (", text), {"__builtins__": {}})


WORKED = ["total", "churn", "unchanged", "combined", "churn-tk", "unchanged-tk", "combined-tk",
          "additional", "additional-churn", "rocket", "rocket-ema", "recent", "fastest", "blend"]


@pytest.fixture
def stepping(demo):
    with Explorer(demo, "v2.0..v2.1", size=(150, 20)) as explorer:
        explorer.press(*STEPS)
        yield explorer


def test_each_formula_comes_to_its_score_and_picks_as_rank_does(demo, stepping):
    stepping.resize(200, 20)  # a pane too narrow for blend's working shows only the result
    for strategy in WORKED:
        order = demo.ids("v2.0..v2.1", "-s", strategy)
        stepping.press("o", f"ui.strategies={strategy}", "Enter")
        for position, keys in ((1, "g"), (2, "j"), (20, "j" * 18), (len(order), "G")):
            assert f"Pick {position}, {order[position - 1]}:" in stepping.press(keys)
            rows = [re.match(r" (\S+) +(.*) = ([^,]+)", row)
                    for row in stepping.pane("To choose")[1:-1] if row.strip()]
            scores = [float(row[3]) for row in rows]
            assert rows[0][1] == order[position - 1] and scores == sorted(scores, reverse=True)
            assert [value_of(row[2]) for row in rows] == pytest.approx(scores, 0.02, 1e-9)


def test_every_other_strategy_steps_in_its_order(demo, stepping):
    stepping.resize(150, 40)
    names = re.findall(r"\[.\] (\S+)", stepping.press("s"))
    stepping.press("q")
    assert set(WORKED) < set(names)
    for strategy in set(names) - set(WORKED):
        order = demo.ids("v2.0..v2.1", "-s", strategy)
        stepping.press("o", f"ui.strategies={strategy}", "Enter")
        assert f"Pick 2, {order[1]}:" in stepping.press("j")
        scores = [float(score) for score in re.findall(r"score = (\S+?) *│", stepping.text)]
        assert scores == sorted(scores, reverse=True)
