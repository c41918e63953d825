"""Help, terms, rebinding and the mouse, and keys at random."""
import collections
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


def test_the_released_names_and_keys_still_work_in_a_settings_file(calc):
    released = (ROOT / "tests/fixtures/settings/released-keys").read_text()
    with (calc.path / ".sooner").open("a") as settings:
        settings.write(released)
    bound = dict(re.findall(r"bind = (\S+) (.*)", released))
    in_force = {each["action"]: each["keys"] for each in calc.json("keys")["actions"]}
    assert len(bound) == 103 and bound.items() <= in_force.items()
    with Explorer(calc, "v1..v2") as explorer:
        assert "minus B" in explorer.press("b")
        assert "Trees of sum" in explorer.press("2", "t")


def test_a_key_has_one_meaning_in_all_views(folder):
    meanings = {
        "a": "all|mean", "b": "budget", "c": "curve|measure|goal", "d": "diff",
        "f": "next strategy", "m": "mark|one side", "s": "strategies", "v": "list|sort|verdicts",
        "w": "write", "F": "fail", "T": "tests", "W": "weights|settings", "0": "default|back",
        "[": "older", "]": "newer", "<": "previous|older", ">": "next|newer",
        "+": "zoom-in|more", "=": "zoom-in|more", "-": "zoom-out|less",
    }
    uses = collections.defaultdict(list)
    for each in folder.json("keys")["actions"]:
        for key in each["keys"].split():
            uses[key].append(f"{each['action']} {each['help']}".lower())
    for key, texts in uses.items():
        assert len(texts) == 1 or all(re.search(meanings[key], text) for text in texts), key


def test_tabs_and_the_key_for_terms_show_in_every_view_at_every_size(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert explorer.lines[-1].startswith(" 1 Compare │2 Churn│3 Triage│4 History│5 Learn│")
        for size in (200, 55), (80, 24), (50, 14):
            explorer.resize(*size)
            for key, title in zip("12345", ["Compare", "Churn", "Triage", "History", "Learn"]):
                explorer.press(key)
                bar = explorer.screen.buffer[size[1] - 1]
                assert "".join(bar[x].data for x in range(size[0]) if bar[x].reverse) == (
                    f" {key} {title} ")
                assert explorer.lines[-1].endswith(" x terms  ? help ")


def test_an_action_is_found_by_part_of_its_name_and_run(calc):
    with Explorer(calc, "--set", "ui.bind=chart-time", "v1..v2") as explorer:
        assert "APFDc" in explorer.press(";", "t-tim", "Enter")
        explorer.press(";", "PAIR newer")
        assert explorer.selected("Actions").split()[:2] == ["]", "pair-next"]
        assert "v1 → v2" in explorer.press("Esc") and "Actions" not in explorer.text
        assert "v2 → v3" in explorer.press("Ctrl-P", "pair-", "Down", "Enter")
        explorer.press(";", "hot")
        assert explorer.selected("Actions").split()[:3] == ["H", "hot-spots", "Churn"]
        assert "Hot spots" in explorer.press("Enter")
        explorer.press(";", "nonesuch", "Down", "Enter")
        assert explorer.status == "No action matches 'nonesuch'."


def test_every_action_is_the_first_match_of_its_name(calc):
    with Explorer(calc, "v1..v2", size=(60, 14)) as explorer:
        explorer.press(";")
        for each in calc.json("keys")["actions"]:
            explorer.press("Ctrl-U", each["action"])
            assert explorer.selected("Actions").split()[1] == each["action"]


def test_a_lesson_refuses_by_name_what_it_refuses_by_key(folder):
    with Explorer(folder, "learn", "faults") as explorer:
        assert "are not saved" in explorer.press(";", "save", "Enter")
        assert " 1 Compare │" in explorer.press(";", "lesson-next", "Enter")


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
    bindings = [*unbound, "action-find", "back", "quit Ctrl-X"]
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
