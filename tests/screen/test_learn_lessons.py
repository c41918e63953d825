"""Every lesson is played to its end with the keys that it names, and the screen bears it out."""
import re

import pytest
from project import ROOT
from screen import Explorer

LESSONS = sorted(path.stem for path in (ROOT / "share" / "lessons").glob("*.lesson"))

# For each try in a lesson: the keys that it asks for, and what the view above must then show.
TRIES = {
    "1-order": [(["F"], r"›32 ✗ small_primes"),
                (["s", "j", "Space", "q"], r"› 1 ✗ small_primes +1 0 +0 +▲31")],
    "2-coverage": [(["jj", "j"], r"Units covered.*at 4.*A total 0\.933 +79\.7%"),
                   (["jj", "j"], r"Pick 4, long_series: +45 - 41 already covered = 4"),
                   (["Enter", "j", "Enter", "j", "Enter", "j", "Enter"],
                    r"After 4 tests.* of the units")],
    "3-churn": [(["Enter"], r"exp_and_ln.*series_exp, which is deleted"),
                (["jj", "j"], r"›4 ✗ cube_root"),
                (["c"], r"CovProfit, changed code.*churn +0\.982")],
    "4-faults": [(["c", "c", "c"], r"Faults found.*total +0\.074.*churn +0\.889"),
                 (["t"], r"APFDc"),
                 (["/", "median_odd", "Enter", "Enter", "v"], r"Your APFD is.*Faults found")],
    "5-kernels": [(["y"], r"Trees of sort, diversity 0\.26"),
                  (["j" * 9, "l" * 6, "l"], r"APFD A combined-tk 0\.241")],
    "6-history": [(["jj", "j"], r"Pick 4, random_sum_order: .* = -0\.8"),
                  (["j", "h" * 8, "h"], r"rocket +0\.788.*windows +0\.787")],
    "7-learning": [(["j", "l"], r"recent +0\.859.*reward +count.*retecs +0\.691"),
                   (["j" * 6, "j"], r"random_reassign +6 +100%")],
    "8-triage": [(["-" * 5, "-"], r"Budget 2%.*reaches 100%"),
                 (["B"], r"no test runs.*converse")],
}


def box(explorer):
    rows = explorer.pane("Lesson ")
    return " ".join(" ".join(rows[1:-1]).split())


def footer(explorer):
    return explorer.pane("Lesson ")[-1]


def above(explorer):
    return explorer.text[:explorer.text.index("┌ Lesson ")]


def printed_pages(folder, name):
    return folder.sooner("learn", "--print", name).stdout.strip().split("\n\n")[1:]


def answer(explorer, lines):
    choices = [line for line in lines if line.startswith("  (")]
    explorer.press("abcd"[[choice[3] for choice in choices].index("x")])
    assert box(explorer).startswith("✓ Right")


def carry_out(explorer, keys, shown):
    for key in keys:
        assert "Try:" in box(explorer), f"it was done before {key}"
        explorer.press(key)
    assert box(explorer).startswith("✓ Done."), explorer.text
    assert re.search(shown, above(explorer), re.DOTALL), explorer.text


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_plays_to_its_end(folder, name):
    pages, tries = printed_pages(folder, name), list(TRIES[name])
    with Explorer(folder, "learn", name) as explorer:
        for number, page in enumerate(pages, 1):
            lines = page.splitlines()
            assert f" {number} of {len(pages)} " in footer(explorer)
            assert lines[0] in box(explorer)
            assert "▶" in above(explorer) and above(explorer).count("\n") >= 15, explorer.text
            if "\nPredict: " in page:
                answer(explorer, lines)
            elif "\nTry: " in page:
                carry_out(explorer, *tries.pop(0))
            # The printed page has a ? for each number of the learner's own order.
            ending = re.escape(lines[-1].removeprefix("Then: ")).replace(r"\?", r"\S+")
            assert re.search(ending + "$", box(explorer))
            assert "no longer bears" not in box(explorer)
            explorer.press("Space")
        assert not tries
        assert re.search(rf"{LESSONS.index(name) + 1} ✓ ", "\n".join(explorer.pane("Lessons")))


# The sanitizers see each lesson's views in the test above, and what Space does in the first lesson.
@pytest.mark.parametrize("name", [
    LESSONS[0], *(pytest.param(name, marks=pytest.mark.plain_only) for name in LESSONS[1:])])
def test_space_alone_shows_each_answer_and_does_each_task(folder, name):
    tries = list(TRIES[name])
    with Explorer(folder, "learn", name) as explorer:
        while "┌ Lesson " in explorer.text:
            if box(explorer).startswith("Done for you."):
                assert re.search(tries.pop(0)[1], above(explorer), re.DOTALL), explorer.text
            explorer.press("Space")
    assert not tries


def test_a_wrong_answer_is_corrected_and_pages_turn_back(folder):
    with Explorer(folder, "learn", "faults") as explorer:
        explorer.press("d")
        assert "a) total" in box(explorer)
        explorer.press("a")
        assert box(explorer).startswith("Not quite. The answer: churn")
        assert "Faults found" in explorer.press("Space") + explorer.press("c", "c", "c")
        assert "CovProfit, all lines" in explorer.press("Backspace")
        assert " 2 of " in footer(explorer) and "Try:" in box(explorer)
        explorer.press("Backspace")
        assert " 1 of " in footer(explorer)


def test_a_lesson_moves_to_the_demo_and_back(calc):
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("o", "weight.string=0.5", "Enter", "f", "c", "t")
        before = explorer.press("Ctrl-L")
        explorer.press("5", "jjj", "Y")
        assert "demo  v2.0 → v2.1" in explorer.lines[0]
        explorer.press("Esc", "?", "q")
        assert "Lesson 4" in explorer.text
        assert "are not saved" in explorer.press("S")
        explorer.press("q")
        assert "project  v1 → v2" in explorer.lines[0] and "✓" not in explorer.text
        assert explorer.press("1") == before
    assert "weight" not in (calc.path / ".sooner").read_text()


def test_a_lesson_stays_on_the_learners_pair_and_scores_their_order(calc):
    with Explorer(calc, "v1..v2") as explorer:
        before = explorer.press("Ctrl-L")
        explorer.press("5", "jjj", "Enter")
        assert "project  v1 → v2" in explorer.lines[0] and "these 4 tests fail" in box(explorer)
        while "'sooner mutate v1..v2' would plant" not in box(explorer):
            explorer.press("Space")
        explorer.press("Space")
        explorer.press("/", "halves", "Enter", "Enter", "/", "sums", "Enter", "Enter")
        assert "✗" not in explorer.text and "failing" not in explorer.text
        assert "order of this pair" in explorer.press("]")
        explorer.press("v")
        # The one failing test is the second of four: 1 - 2/4 + 1/8.
        assert "Your order has an APFD of 0.625" in box(explorer)
        explorer.press("0", "Enter", "v")
        assert "Your order has an APFD of 0.875" in box(explorer)
        explorer.press("Space")
        assert explorer.press("g", "1").split("\n")[:12] == before.split("\n")[:12]
    assert ",0.625," in calc.sooner("learn", "--here", "--range", "v1..v2", "faults", "--mark",
                                    calc.outside / ".local/state/sooner").stdout


@pytest.mark.plain_only
@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_plays_on_a_small_project(calc, name):
    with Explorer(calc, "learn", "--here", "--range", "v1..v2", name) as explorer:
        assert "┌ Lesson " in explorer.text
        while "┌ Lesson " in explorer.text:
            assert box(explorer) and "Loading" not in explorer.text
            explorer.press("Space")
        assert explorer.status.startswith("Coverage from v1")


def test_a_lesson_without_its_data_offers_the_demo_and_earns_no_tick(calc):
    with Explorer(calc, "learn", "--here", "history") as explorer:
        assert "'sooner import history.csv'" in box(explorer)
        assert "✓" not in explorer.press("Space")
        explorer.press("k", "Enter")
        assert "126 cycles" in explorer.press("Y")
        assert "project" in explorer.press("q").split("\n")[0]


def test_panes_come_in_one_at_a_time(folder):
    folder.write({"own.lesson": "\n\n".join([
        "title: T", "set: ui.strategies = total\npanes: rankings\nsay: 1", "say: 2\npoint: chart",
        "ask: 3\nright: a\nwrong: b\npanes: all", "panes: chart\nsay: 4",
        "set: view = triage\nsay: 5"])})
    with Explorer(folder, "learn", "own.lesson") as explorer:
        def count(*keys):
            explorer.press(*keys)
            assert all(" " not in line[0] + line[-1] for line in explorer.lines[1:-2])
            return len(re.findall("[┌┏]", above(explorer)))

        assert [count(), count("Tab"), count("W"), count("Space")] == [1, 1, 2, 2]
        assert [count("Space"), count("a"), count("Space")] == [1, 3, 1]
        assert count("Space") > 1
        explorer.press("Space")
        assert len(re.findall("[┌┏]", explorer.press("1"))) >= 3


def test_lessons_of_the_release_still_play(folder):
    released = ROOT / "tests/fixtures/lessons"
    with Explorer(folder, "learn", released / "4-faults.lesson") as explorer:
        while "find a failing test" not in box(explorer):
            explorer.press("Space")
        assert "✗" not in explorer.press("Enter")
        assert re.search(r"2 ✗ median_odd", explorer.press("/", "median_odd", "Enter", "Enter"))
        assert box(explorer).startswith("✓ Done.")
    with Explorer(folder, "learn", released / "2-coverage.lesson") as explorer:
        while "Your order is the curve marked *" not in box(explorer):
            explorer.press("Space")
        assert "* you" in above(explorer)


def test_lessons_need_no_repository(folder):
    history = folder.report("history.csv", "cycle,test,duration,verdict\n1,a,1,pass\n2,a,1,fail\n")
    folder.sooner("--db", "ci.db", "import", history)
    with Explorer(folder, "--db", "ci.db") as explorer:
        assert "no git repository" in explorer.press("5", "G", "Enter")
        explorer.press("q", "g", "Enter")
        assert "holds only results" in box(explorer)
        assert "This is tally" in explorer.press("Y")
        assert "Lessons" in explorer.press("q") and "demo" not in explorer.lines[0]


@pytest.mark.parametrize("pane, title", [("scores", "APFD"), ("sliders", "A blend")])
def test_a_page_keeps_its_pane_when_the_cycles_arrive(folder, pane, title):
    folder.sooner("--db", "ci.db", "import", folder.report(
        "history.csv", "cycle,test,verdict\n1,a,fail\n1,b,pass\n2,a,fail\n2,b,pass\n"))
    folder.write({"own.lesson": f"title: T\n\nset: view = history\npanes: {pane}\npoint: {pane}\n"
                                "say: Look."})
    with Explorer(folder, "--db", "ci.db", "learn", "own.lesson") as explorer:
        assert f"┏ ▶ {title}" in explorer.text and "┌" not in above(explorer)


def test_history_is_as_it_was_after_a_lesson(calc):
    with Explorer(calc, "v1..v2") as explorer:
        before = explorer.press("4", "-")
        assert "126 cycles" in explorer.press("5", "/", "RETECS", "Enter", "Y")
        explorer.press("q")
        assert explorer.press("4") == before


def test_a_demo_that_cannot_be_made_leaves_the_project_open(calc):
    calc.write({"../.cache/sooner/demo/mine": "text"})
    with Explorer(calc, "v1..v2") as explorer:
        assert "is not a demo" in " ".join(explorer.press("5", "Y").split())
        assert "A combined-tk" in explorer.press("1")


def test_keys_and_settings_are_the_learners_own_but_numbers_are_not(folder):
    binds = ["--set", "ui.bind=lesson-next .", "--set", "ui.bind=trees T"]
    with Explorer(folder, *binds, "--set", "weight.rename=1", "learn", "kernels") as explorer:
        assert ". next" in footer(explorer)
        assert re.search(r"scan_digits +0\.03", explorer.press("."))
        assert "press T to see" in box(explorer)


def test_a_teachers_folder_and_its_mistakes(folder):
    folder.write({"own/a.lesson": "title: Mine\n\nsay: We have {tests} tests.\n"
                                  "claim: {tests} = 0\n",
                  "own/b.lesson": "title: Broken\n\nsay: Look.\npoint: nowhere\n"})
    with Explorer(folder, "learn", "own") as explorer:
        explorer.press("Enter")
        assert box(explorer) == "The demo's data no longer bears this page out. We have 56 tests."
        assert "own/b.lesson:4: the view compare has no pane" in explorer.press("Space", "Enter")


def test_a_small_window_says_that_the_page_is_cut(folder):
    with Explorer(folder, "learn", "1", size=(50, 16)) as explorer:
        assert "Enlarge the window" in explorer.text
        explorer.resize(200, 50)
        assert box(explorer).endswith("Press Space to go on.")
