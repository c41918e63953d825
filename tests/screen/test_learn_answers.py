"""The answers file, from a student's keys to the lecturer's CSV."""
import csv
import email.message
import io
import re

import pytest
from project import Project
from screen import Explorer

LESSON = """title: Lab

set: pair = v1.3..v1.4
ask: How many fail?
wrong: one
right: two

ask: Is order free?
right: yes
wrong: no

ask: Really?
right: yes
wrong: no

set: view = exercise
set: curve = faults
try: Order them.
until: scored = yes
then: You have {apfd you}.
"""
NAME = "=Zoë 100%41 " + "long " * 20 + "name"


def lab(project, *args):
    return Explorer(project, "learn", "lab.lesson", "--answers", "mine.txt", *args)


def mark(project, files, *args):
    folder = project.outside / f"in-{len(list(project.outside.iterdir()))}"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    done = project.sooner("learn", "--mark", folder, *(args or ["lab.lesson"]))
    return {row.pop("file"): row for row in csv.DictReader(io.StringIO(done.stdout))}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Holds answers.txt of a student who was right, wrong and shown, and made two orders."""
    outside = tmp_path_factory.mktemp("course")
    project = Project(outside / "course", outside)
    project.write({"lab.lesson": LESSON})
    with lab(project) as explorer:
        explorer.press("b")
        explorer.press("Space")
        assert "Not quite" in explorer.press("b")
    with lab(project) as explorer:
        assert "Is order free?" in explorer.text and "left off here" in explorer.status
        assert "only that first time counts" in explorer.press("a")
        for key in ("Space", "Space", "Space"):
            explorer.press(key)
        assert "You have 0." in explorer.press("/", "small_primes", "Enter", "Enter", "v")
        assert "1 ✓ Lab" in explorer.press("Space")
        explorer.press("Enter")
        explorer.press(":", "v2.0..v2.1", "Enter")
        explorer.press("/", "median_even", "Enter", "Enter", "/", "modulo", "Enter", "Enter")
        explorer.press("w", "Enter", "q")
        assert "Wrote answers.txt" in explorer.press("w", NAME, "Enter", "Enter")
    return project


@pytest.fixture
def answers(course):
    return (course.path / "answers.txt").read_text()


def scored(course, *args):
    return course.json("-C", course.outside / ".cache/sooner/demo", "eval", *args)["strategies"][0]


def test_marks_are_those_of_the_answers_and_of_eval(course, answers):
    row = mark(course, {"a.txt": answers})["a.txt"]
    assert (row["right"], row["answered"], row["questions"]) == ("1", "2", "3")
    assert row["finished"] == row["lab"] == "1"
    assert (row["student"], row["pair"], row["picks"], row["problem"]) == (
        "'" + NAME, "v2.0..v2.1", "2", "")
    order = f"@{course.path}/order.txt"
    planted = scored(course, "v2.0..v2.1", "-s", order, "--mutants")
    real = scored(course, "v2.0..v2.1", "-s", order)
    assert [float(row[key]) for key in ("apfd", "apsc", "apfd_planted")] == pytest.approx(
        [real["apfd"], real["apsc"], planted["apfd"]])
    course.write({"first.txt": "small_primes\n"})
    assert float(row["lab_order_4"]) == pytest.approx(
        scored(course, "v1.3..v1.4", "-s", f"@{course.path}/first.txt")["apfd"])


def test_progress_shows_at_the_next_start(course):
    with Explorer(course, "learn", ".", "--answers", "mine.txt") as explorer:
        assert "1 ✓ Lab" in explorer.text
        assert "How many fail?" in explorer.press("Enter")


def test_a_file_that_went_through_windows_or_mail_reads_the_same(course, answers):
    assert answers.isascii() and max(map(len, answers.splitlines())) <= 70
    mail = email.message.EmailMessage()
    mail["Subject"] = "lab"
    mail.set_content(f"Grüße,\n\n{answers}\n-- \nstudent: someone else\n", cte="quoted-printable")
    windows = answers.replace("\n", "\r\n")
    rows = mark(course, {
        "plain": answers, "bom": "\ufeff" + windows, "le": windows.encode("utf-16"),
        "be": ("\ufeff" + windows).encode("utf-16-be"), "mac": answers.replace("\n", "\r"),
        "quoted": re.sub("(?m)^", "> ", answers), "loose": answers.replace("\n", " \t\n\n"),
        "deep/mail.eml": mail.as_bytes(), "unended": answers.rstrip(),
        "html": answers.replace(" ", "\xa0")})
    assert len(rows) == 10 and all(row == rows["plain"] for row in rows.values())


def test_a_damaged_or_foreign_file_gets_its_own_row(course, answers):
    bad = {"cut": (answers[:-30], "cut off"), "empty": ("", "no answers file"),
           "=essay.pdf": (b"%PDF\0\xff\xfe", "no answers file"),
           "huge": ("x" * (5 << 20), "over the limit"), "twice": (answers * 2, "more than one"),
           "later": (answers.replace("format 1", "format 2"), "only answers of format 1"),
           "letter": (answers.replace("answer: 1 b", "answer: 1 z"), "is damaged"),
           "claims": (answers.replace("finished: yes", "right: 3"), "is damaged")}
    rows = mark(course, {"good": answers, ".DS_Store": "x", "__MACOSX/._good": "x",
                         "latin": answers.replace("%C3%AB", "ë").encode("latin-1"),
                         **{name: content for name, (content, _) in bad.items()}})
    assert rows.pop("good")["right"] == rows["latin"]["right"] == "1"
    assert rows.pop("latin")["student"].startswith("'=Zo\ufffd")
    assert {name.lstrip("'") for name in rows} == set(bad) and "'=essay.pdf" in rows
    for name, row in rows.items():
        assert bad[name.lstrip("'")][1] in row["problem"] and row["right"] == row["apfd"] == ""


def test_only_what_was_asked_is_marked(course, answers):
    second = re.search(r"answer: 2 b (.*)\n", answers)
    rows = mark(course, {
        "both": answers.replace(second[0], f"{second[0]}answer: 2 a {second[1]}\n"),
        "strangers": re.sub("pick: .*", "pick: nobody", answers),
        "elsewhere": re.sub("(?m)^on: .*", "on: 1234567..89abcde", answers)})
    assert rows["both"]["right"] == "1" and "1 of 4 answers are repeated" in rows["both"]["problem"]
    assert rows["strangers"]["apfd"] == rows["strangers"]["lab_order_4"] == ""
    assert "2 of 2 picks" in rows["strangers"]["problem"]
    assert rows["elsewhere"]["answered"] == "0" and "not on demo" in rows["elsewhere"]["problem"]
    row = mark(course, {"a": answers}, "exercise", "--range", "v1.3..v1.4")["a"]
    assert row["apfd"] == "" and "exercise was done on" in row["problem"]


def test_marks_follow_the_lecturers_lesson(course, answers):
    corrected = LESSON.replace("right: yes\nwrong: no", "wrong: yes\nright: no")
    course.write({"key/lab.lesson": corrected,
                  "new/lab.lesson": LESSON.replace("How many fail?", "How many pass?")})
    assert mark(course, {"a": answers}, "key")["a"]["right"] == "2"
    row = mark(course, {"a": answers}, "new")["a"]
    assert row["right"] == "0" and "questions not asked here" in row["problem"]


def test_mistakes_in_the_call(course):
    assert "--here" in course.sooner("learn", "--range", "0.1..0.2", status=None).stderr
    assert "nowhere" in course.sooner("learn", "--mark", "nowhere", status=3).stderr
    assert "goes without" in course.sooner("learn", "--mark", ".", "--print", status=2).stderr
    assert "no answers file" in course.sooner("learn", "--answers", "lab.lesson", status=3).stderr
    assert (course.path / "lab.lesson").read_text() == LESSON


def test_an_order_is_marked_by_verdicts_that_the_student_never_had(bare_history, reports):
    bare_history.sooner("import", "--at", "v1", *reports)
    args = ("--here", "--range", "v1..v2", "exercise")
    with Explorer(bare_history, "learn", *args, "--answers", "mine.txt") as explorer:
        assert "Your area is" in explorer.press("/", "sums", "Enter", "Enter", "v")
        assert "After 2 tests" in explorer.press("j", "Enter")
    bare_history.sooner("import", "--at", "v2", bare_history.report(
        "v2.xml", '<testsuite><testcase name="sums"><failure/></testcase></testsuite>'))
    mine = (bare_history.path / "mine.txt").read_text()
    assert mark(bare_history, {"a": mine}, *args)["a"]["apfd"] == "0.875"


def test_a_page_cannot_be_used_to_try_orders_out(folder):
    folder.write({"lab.lesson": "title: T\n\nset: pair = v1.3..v1.4\nset: view = exercise\n"
                                "set: curve = faults\nsay: So far {apfd you}.\n\n"
                                "set: view = compare\nsay: In the end {apfd you}.\n"})
    with lab(folder) as explorer:
        assert "So far ?." in explorer.press("Enter")
        assert re.search(r"In the end 0\.\d", explorer.press("Space"))
        explorer.press("Backspace")
        assert "(practice)" in explorer.press("0", "/", "small_primes", "Enter", "Enter")
        explorer.press("Space")
        assert "Leave the lesson first" in explorer.press("5", "j", "Enter")
    assert re.findall("pick: (.*)", (folder.path / "mine.txt").read_text()) == ["arithmetic"]


def test_two_explorers_share_a_file_and_a_damaged_one_is_left_alone(folder):
    folder.write({"lab.lesson": LESSON, "other.lesson": LESSON})
    path = folder.outside / ".local/state/sooner/answers.txt"
    with Explorer(folder, "learn", "lab.lesson") as one, \
            Explorer(folder, "learn", "other.lesson") as two:
        one.press("a")
        two.press("b")
        one.press("Space")
        assert re.findall("answer: 1 (.)", path.read_text()) == ["a", "b"]
        path.write_text("my notes")
        assert "not being saved" in one.press("a")
        one.press("q", "w", "Enter", "Enter")
    assert path.read_text() == "my notes"
    assert "answer: 2 a" in (folder.path / "answers.txt").read_text()
