"""Lesson files: their numbers, their claims and their mistakes."""
import re

import pytest
from project import ROOT, Project


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """A folder whose user has the demo in the cache."""
    outside = tmp_path_factory.mktemp("teacher")
    made = Project(outside / "lessons", outside)
    made.sooner("demo", "--no-ui")
    return made


def on_demo(teacher, *args):
    return teacher.json("-C", teacher.outside / ".cache/sooner/demo", *args)


def show(teacher, text, status=0):
    teacher.write({"own.lesson": text})
    return teacher.sooner("learn", "--print", "own.lesson", status=status)


def fill(teacher, text, pair="v2.0..v2.1"):
    return show(teacher, f"title: T\n\nset: pair = {pair}\nsay: {text}\n").stdout.splitlines()[-1]


def test_the_lessons_are_listed_and_their_claims_hold(teacher):
    files = sorted((ROOT / "share" / "lessons").glob("*.lesson"))
    listed = teacher.sooner("learn", "--list").stdout.splitlines()[1:]
    assert [row.split()[1] for row in listed] == [file.stem for file in files]
    printed = teacher.sooner("learn", "--print")
    assert printed.stderr == "" and not re.search("[{}]", printed.stdout)
    for file in files:
        assert all(f"\n{word}: " in file.read_text() for word in ("ask", "try", "claim"))


def test_a_lesson_has_three_names(teacher):
    assert len({teacher.sooner("learn", "--print", name).stdout
                for name in ("3", "churn", "3-churn")}) == 1
    assert "learn --list" in teacher.sooner("learn", "99", status=2).stderr


def test_figures_are_those_of_the_commands(teacher):
    scored = on_demo(teacher, "eval", "v2.0..v2.1", "-s", "churn")["strategies"][0]
    assert fill(teacher, "{apsc churn} {apfd churn} {apfdc churn}") == (
        "{apsc:.3f} {apfd:.3f} {apfdc:.3f}".format(**scored))
    tests = on_demo(teacher, "rank", "v2.0..v2.1", "-s", "total", "--budget", "25%")["tests"]
    third = tests[2]
    assert fill(teacher, "{tests} {test-at total 3} {c {test-at total 3}} {u {test-at total 3}} "
                         "{covprofit total 3} {selected total 25%}") == (
        f"{len(tests)} {third['id']} {third['c']} {third['u']} {third['covprofit']:.1%} "
        f"{sum(test['selected'] for test in tests)}")
    replay = on_demo(teacher, "--set", "rocket.window=2", "replay", "-s", "rocket")
    assert fill(teacher, "{cycles} {replay-apfd rocket rocket.window=2}") == (
        f"{replay['cycles']} {replay['strategies'][0]['apfd']:.3f}")


def test_figures_agree_with_what_the_demo_is_known_to_hold(teacher):
    assert fill(teacher, "{changed} {deleted} {added} {failing} {reaching} {reached-by is_prime} "
                         "{first-failure combined} {last-failure combined} {untested} "
                         "{selected-failing combined 1tests} {score churn small_primes}",
                "v1.3..v1.4") == "1 0 0 2 2 2 1 2 0 1 1.000"
    assert fill(teacher, "{untested} {reaching}", "v1.7..v1.8") == "2 0"
    assert fill(teacher, "{diversity next_token} {c-tk random_garbage}") == "0.030 0.180"


def test_a_placeholder_sees_the_lines_above_it(teacher):
    printed = show(teacher, "title: T\n\nset: pair = v1.3..v1.4\n"
                            "say: {changed} {changed v1.5..v1.6} {setting seed seed=7} \\{x}\n"
                            "try: {setting seed}\nuntil: seed = 3\nthen: {setting seed}\n")
    assert printed.stdout.splitlines()[2:] == ["1 3 7 {x}", "Try: 1", "Then: 3"]


def test_figures_of_planted_faults_and_estimates(teacher):
    scored = on_demo(teacher, "eval", "v1.4..v1.5", "-s", "total", "--mutants")["strategies"][0]
    assert fill(teacher, "{apfd total planted} {apfd total faults} {faults} {faults planted}",
                "v1.4..v1.5") == "{apfd:.3f} {apfd:.3f} 0 5".format(**scored)
    tests = on_demo(teacher, "rank", "v1.4..v1.5", "-s", "given")["tests"]
    estimated = [test["id"] for test in tests if test.get("estimated")]
    assert fill(teacher, "{estimated} {first-estimated given} {pair} {project}", "v1.4..v1.5") == (
        f"{len(estimated)} {estimated[0]} v1.4..v1.5 demo")
    assert fill(teacher, "{survived} {most-changed} {most-failing} {selected-share given 27tests}"
                ) == "3 sort random_sum_order 50.0%"


def test_conditions_choose_sentences_answers_and_pages(teacher):
    printed = show(teacher, """title: T

set: pair = v1.3..v1.4
set: ui.strategies = given,total
say: One.
say: Not this.
if: not failures
say: {strategy B}.
if: failures
if: {tests} = 41
say: Nor this, as it is unknown.
if: {apfd total planted} >= 0
ask: Which?
right: first
if: {failing} = 0
right: second
if: {failing} = 2
right: third

if: planted
set: pair = v2.0..v2.1
say: Left out, with what it sets.

say: {pair}
""")
    assert printed.stdout.splitlines()[2:] == [
        "One. total.", "Predict: Which?", "  ( ) first", "  (x) second", "  ( ) third", "",
        "v1.3..v1.4"]


def test_lessons_of_the_release_still_hold(teacher):
    printed = teacher.sooner("learn", "--print", ROOT / "tests/fixtures/lessons")
    assert printed.stderr == "" and "churn has 0.889 and total 0.074" in printed.stdout


def test_an_answers_file_of_the_first_format_keeps_its_marks(teacher):
    folder = ROOT / "tests/fixtures/lessons"
    marks = teacher.sooner("learn", "--mark", folder / "answers.txt", folder / "4-faults.lesson")
    # The failing tests are the first, and the 43rd of the 54 in the suite's order.
    assert marks.stdout.splitlines()[1].startswith("answers.txt,,1,1,2,0,1,,v2.0..v2.1,1,0.6018")


def test_the_scores_are_spelled_out_where_they_come_in(teacher):
    assert "Average Percentage of Statement" in teacher.sooner("learn", "--print", "2").stdout
    assert re.search("each failing test as one fault.*Average Percentage of Faults Detected",
                     teacher.sooner("learn", "--print", "4").stdout, re.S)


@pytest.mark.parametrize("pair", [
    "v1.0..v1.1", "v1.2..v1.3", "v1.7..v1.8", "v2.2..v2.3", "HEAD..HEAD"])
def test_every_lesson_fits_any_pair(demo, pair):
    (demo.path / ".git/sooner-demo").unlink()
    printed = demo.sooner("learn", "--here", "--range", pair, "--print")
    assert printed.stderr == "" and not re.search("[{}]|other data|tally", printed.stdout)
    assert printed.stdout.count("Predict: ") >= 8


def test_the_right_answer_is_the_projects_own(demo):
    (demo.path / ".git/sooner-demo").unlink()
    answers = set()
    for pair in ("v1.0..v1.1", "v1.3..v1.4", "v2.0..v2.1"):
        total, churn = (row["first_failure_position"] for row in demo.json(
            "eval", pair, "-s", "total,churn")["strategies"])
        printed = demo.sooner("learn", "--here", "--range", pair, "--print", "faults").stdout
        answers.add(answer := re.search(r"\(x\) (.*)", printed)[1])
        assert answer == ("total" if total < churn else "churn" if churn < total else "they tie")
    assert len(answers) > 1


def test_a_page_says_what_would_supply_its_data(project):
    project.commit({"m.py": "def f():\n    return 1\n",
                    "test_m.py": "from m import f\ndef test_f():\n    assert f()\n"}, tag="v1")
    project.commit({"m.py": "def f():\n    return 2\n"}, tag="v2")
    printed = project.sooner("learn", "--here", "--print").stdout
    assert "test_f has c = 1, d = 0" in printed and "other data" not in printed
    for remedy in ("mutate v1..v2", "collect --at v1", "import history.csv", "import --at v2"):
        assert f"'sooner {remedy}" in printed


def test_lessons_on_databases_without_a_repository(folder):
    folder.sooner("--db", "m.db", "import", "--coverage-matrix", folder.report(
        "c.csv", "test,a,b,c,d\nx = 1..2,1,1,1,0\ny,0,0,1,1\n"))
    printed = folder.sooner("--db", "m.db", "learn", "--print").stdout
    assert "total needs 2 of the 2 tests" in printed and "import --fault-matrix" in printed
    folder.write({"own.lesson": "title: T\n\nsay: {u {test-at total 1}} {covprofit total 1 units}"})
    assert folder.sooner("--db", "m.db", "learn", "--print", "own.lesson").stdout.endswith(
        "3 75.0%\n")
    folder.sooner("--db", "h.db", "import", folder.report(
        "h.csv", "cycle,test,verdict\n1,a,pass\n1,b,fail\n2,a,pass\n2,b,fail\n"))
    printed = folder.sooner("--db", "h.db", "learn", "--print").stdout
    assert "more failures than b, with 2" in printed and "holds only results" in printed
    assert "other data" not in printed


def test_a_lesson_starts_no_replay_that_history_holds_back(folder):
    rows = "".join(f"{cycle},t{test},{'fail' if test % 2 else 'pass'}\n"
                   for cycle in range(3) for test in range(20000))
    folder.sooner("--db", "h.db", "import", folder.report("h.csv", "cycle,test,verdict\n" + rows))
    folder.write({"own.lesson": "title: T\n\nset: view = history\nsay: {replay-apfd codynaq}"})
    assert "take long" in folder.sooner("--db", "h.db", "learn", "--print", "own.lesson").stdout


def test_off_the_demo_a_false_or_unknown_sentence_is_not_shown(demo):
    (demo.path / ".git/sooner-demo").unlink()
    demo.write({"own.lesson": "title: T\n\nsay: Few tests.\nclaim: {tests} < 2\n\n"
                              "set: pair = v1.2..v1.3\nsay: {apfd churn}\n\nsay: {c nobody}\n\n"
                              "say: {pair}\n"})
    done = demo.sooner("learn", "--here", "--print", "own.lesson", status=3)
    _, false, unknown, absent, last = done.stdout.split("\n\n")
    assert "does not hold here" in false and "own.lesson:4: the claim is false" in done.stderr
    assert "a test that fails" in unknown and "no test 'nobody'" in absent
    assert last == "v1.2..v1.3\n"


def test_a_file_from_another_system_reads_the_same(teacher):
    text = "title: T\n# note\n\nsay: one\n  two: {tests}\n\n\nsay: three"
    clean = show(teacher, text).stdout
    assert "one two: 56" in clean
    assert show(teacher, "\ufeff" + text.replace("\n", " \r\n")).stdout == clean
    assert "save it as UTF-8" in show(teacher, text.encode("utf-16"), status=3).stderr


def test_printed_text_cannot_steer_the_terminal(teacher):
    assert "\x1b" not in show(teacher, "title: \x1b[2J\nsay: %s \x1b]0;x\a").stdout


@pytest.mark.parametrize("lines, number, message", [
    ("sayy: x", 3, "did you mean 'say'?"),
    ("say: x\nand more", 4, "indent one that continues"),
    ("say:", 3, "nothing follows"),
    ("title: U", 3, "one 'title'"),
    ("point: chart", 3, "needs a 'say'"),
    ("say: x\nsay: y", 3, "more than one"),
    ("ask: x\nwrong: y", 3, "one 'right'"),
    ("try: x", 3, "'until'"),
    ("say: x\nthen: y", 3, "a 'then' needs"),
    ("say: x\nset: curve", 4, "two sides"),
    ("say: x\nset: seed > 1", 4, "NAME = VALUE"),
    ("say: x\nset: curve = wavy", 4, "none of lines"),
    ("say: x\nset: view = atlas", 4, "no view 'atlas'"),
    ("say: x\nset: pair = v0..v9", 4, "v0"),
    ("say: x\nset: weight.rename = 7", 4, "weight.rename"),
    ("say: x\nset: colour = red", 4, "neither a setting"),
    ("say: x\nset: ui.strategies = totl", 4, "did you mean 'total'?"),
    ("say: x\nset: contenders = churn", 4, "needs coverage"),
    ("say: x\nset: replay-budget = 9%cov", 4, "no changed code"),
    ("say: x\nset: runner.run = ls", 4, "learner's own"),
    ("say: x\ndo: fly", 4, "no action"),
    ("say: x\ndo: run", 4, "only the learner"),
    ("say: x\ndo: save", 4, "only the learner"),
    ("say: x\npoint: tests", 4, "no pane 'tests'"),
    ("say: {apfx churn}", 3, "did you mean"),
    ("say: {apfd}", 3, "write {apfd STRATEGY [CURVE]}"),
    ("say: {apfd churn wavy}", 3, "no curve 'wavy'"),
    ("say: {apfd H}", 3, "that letter"),
    ("say: x\npanes: chart, tests", 4, "no pane 'tests'"),
    ("needs: luck\nsay: x", 3, "none of demo"),
    ("say: x\nif: not luck", 4, "none of demo"),
    ("say: x\nif: {tests}", 4, "two sides"),
    ("say: x\nif: matrices", 3, "once its conditions are applied"),
    ("say: {tests 1}", 3, "write {tests}"),
    ("say: {apfd churn v1.2..v1.3}", 3, "unknown here"),
    ("say: {c nobody}", 3, "no test 'nobody'"),
    ("say: {test-at churn 0}", 3, "no position"),
    ("say: {key fly}", 3, "unknown action"),
    ("say: {tests", 3, "never closed"),
    ("say: {}", 3, "no name"),
    ("say: " + "{" * 100, 3, "nest at most"),
    ("say: x\nclaim: {tests} < 2", 4, "two sides are 56 and 2"),
])
def test_a_mistake_is_reported_with_its_line(teacher, lines, number, message):
    done = show(teacher, f"title: T\n\n{lines}\n", status=None)
    assert done.returncode == 3
    assert f"own.lesson:{number}: " in done.stderr and message in done.stderr


def test_empty_and_oversized_input(teacher):
    assert "needs a 'title'" in show(teacher, "", status=3).stderr
    assert "over the limit" in show(teacher, "#" * 300000, status=3).stderr
    teacher.write({"none/README": "x"})
    assert "ends in .lesson" in teacher.sooner("learn", "none", status=3).stderr


def test_the_manual_has_a_working_example_and_every_name(teacher):
    page = (ROOT / "man" / "sooner-lessons.5").read_text().replace("\\-", "-")
    assert "Predict: " in show(teacher, re.search(r"\.EX\n(title:.*?)\.EE", page, re.S)[1]).stdout
    figures = (ROOT / "src/lessons/figures.c").read_text()
    controls = (ROOT / "src/tui/learn/lesson_controls.c").read_text()
    names = re.findall(r'^\t(?:OF_\w+\(|(?:\[\w+\] = )?\{ (?:\.name = )?)"([a-z-]+)",',
                       figures + controls, re.M)
    names += re.findall(r'\[NEED_\w+\] = "(.*)"', (ROOT / "src/lessons/needs.c").read_text())
    assert len(names) > 70
    tags = " ".join(re.findall(r"^\.TP\n(.*)", page, re.M)).replace("\\f", " ")
    assert set(names) - set(re.findall(r"[a-z-]+", tags)) == set()
