"""Help, terms, rebinding and the mouse, and keys at random."""
import random
import re

import pytest
from project import ROOT
from screen import KEYS, Explorer


def test_help_and_hints_show_the_bindings_in_force(calc):
    with Explorer(calc, "--set", "ui.bind=pair-next c F2", "v1..v2", size=(120, 70)) as explorer:
        assert "[ c pair" in explorer.pane("Tags")[-1]
        assert "v1 → v2" in explorer.press("]")
        assert "v2 → v3" in explorer.press("c")
        assert re.search(r"c F2 +Go to the newer pair", explorer.press("?"))
        assert "Chart all lines" not in explorer.text


@pytest.mark.parametrize("setting, message", [
    ("ui.bind=pair-nxet x", "unknown action 'pair-nxet'"),
    ("ui.bind=pair-next Hyper-x", "unknown key 'Hyper-x'"),
    ("ui.strategies=totl", "totl"),
])
def test_a_mistake_in_the_settings_is_named(calc, setting, message):
    with Explorer(calc, "--set", setting, wait=False) as explorer:
        assert explorer.finish() == 2 and explorer.is_restored
        assert message in explorer.errors.read_text()


def test_terms_of_the_focused_pane_come_first(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "The deleted units that the test covered" in explorer.press("x", "/deleted u")
        explorer.press("Esc")
        assert "how alike two syntax trees are" in explorer.press("q", "W", "x")


def test_every_term_that_a_pane_names_is_in_the_glossary():
    known = set(re.findall(r"(?<=\n\n)([^:\n]+): ", (ROOT / "share/glossary").read_text()))
    sources = "".join(path.read_text() for path in (ROOT / "src/tui").rglob("*.c"))
    named = {term.strip() for texts in re.findall(r'\.terms =((?:\s*"[^"]*")+)', sources)
             for term in "".join(re.findall(r'"([^"]*)"', texts)).split(",")}
    assert named and named <= known


def test_the_mouse_is_off_until_asked_for(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert b"1000h" not in explorer.output
        explorer.press("M")
        explorer.click("2   greets")
        assert "greets" in explorer.selected("A combined-tk")
        assert "Where it stands" in explorer.click("2   greets")
        explorer.press("q")
        explorer.click("1   broad")
        assert "broad" in explorer.selected("B total")
        assert "v2 → v3" in explorer.click("v3")
        assert "v1 → v2" in explorer.click("v3", button=64)
    assert b"1000l" in explorer.output


@pytest.mark.parametrize("seed", [1, 2])
def test_random_keys_in_every_view(demo, seed):
    """Actions that run a command or write a file are unbound, and quitting is left to the end."""
    actions = re.findall(r'\.name = "([a-z-]+)",\s*\.keys',
                         "".join(path.read_text() for path in (ROOT / "src/tui").rglob("*.c")))
    unbound = [name for name in actions if re.search(r"\b(run|mutate|edit|editor|export)\b", name)]
    bindings = [*unbound, "back", "quit Ctrl-X"]
    keys = [chr(code) for code in range(33, 127)] + ["é", "\x1b[<0;30;8M", "\x1b[<65;9;20M"]
    keys += [key for key in KEYS if not key.startswith("Ctrl-")] * 2 + list("12345[]jjkl") * 3
    keys += ["Ctrl-D", "Ctrl-U", "Ctrl-W", "Ctrl-L"] + ["Esc", "Tab", "Enter"] * 6
    sizes = [(80, 24), (50, 14), (132, 40), (61, 17), (9, 3)]
    chance = random.Random(seed)
    options = [word for binding in bindings for word in ("--set", f"ui.bind={binding}")]
    with Explorer(demo, *options) as explorer:
        for _ in range(400):
            explorer.press(*chance.choices(keys, k=chance.choice([1, 2, 5, 40])))
            if chance.random() < 0.1:
                explorer.resize(*chance.choice(sizes))
        explorer.press("Esc")
        assert "sooner" in explorer.resize(80, 24).splitlines()[0]
        explorer.send("Ctrl-X")
        assert explorer.finish() == 0, explorer.errors.read_text()
