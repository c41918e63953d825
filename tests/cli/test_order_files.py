"""-s @FILE: an order made elsewhere."""
import pytest
from project import junit

WANTED = ["doubles", "clips", "broad", "adds"]


@pytest.mark.parametrize("text", [
    "doubles\nclips\n", "\ufeffdoubles\r\n\r\n  clips \t\r\n\r\n", "doubles\rclips",
    "doubles\nclips\ndoubles\n"])
def test_the_named_tests_come_first_and_the_rest_in_the_suites_order(calc, text):
    done = calc.sooner("rank", "-s", f"@{calc.report('my order', text)}", "--format", "ids")
    assert (done.stdout.split(), done.stderr) == (WANTED, "")


def test_what_rank_writes_scores_as_its_strategy_does(calc):
    path = calc.report("by time", calc.sooner("rank", "-s", "fastest", "--format", "ids").stdout)
    faults = calc.report("faults.csv", "fault,test\n1,clips\n")
    rows = calc.json("eval", "--faults", faults, "-s", f"fastest,@{path},given")["strategies"]
    assert [(row["name"], row["apfd"]) for row in rows] == [
        ("fastest", 0.625), (f"@{path}", 0.625), ("given", 0.375)]


def test_a_name_without_parameters_stands_for_them_all(project):
    project.commit({"a.c": "int a;\n"})
    project.sooner("import", project.report("a.xml", junit({"a": 1, "b[1]": 1, "b[2]": 1})))
    assert project.ids("-s", f"@{project.report('order', 'b')}") == ["b[1]", "b[2]", "a"]


@pytest.mark.parametrize("command", [["rank"], ["explain", "--test", "adds"], ["eval"],
                                     ["eval", "--all"], ["replay"]])
def test_unknown_names_are_reported(calc, command):
    calc.commit({"notes": ""}, tag="v2")
    path = calc.report("order", "adds\n\ngone\n")
    notes = calc.sooner(*command, "-s", f"@{path}").stderr
    assert notes.count("names 1 unknown test: 'gone' on line 3") == 1


def test_a_replay_follows_the_file(calc):
    path, orders = calc.report("order", "doubles\nclips\n"), calc.outside / "orders.csv"
    calc.sooner("replay", "-s", f"@{path}", "--orders", orders)
    assert [row.split(",")[-1] for row in orders.read_text().splitlines()[1:]] == WANTED


def test_a_file_that_a_setting_names_is_not_quoted(calc):
    calc.write({".sooner": "[sooner]\nstrategy = @../order\n"})
    calc.report("order", "private\nclips\n")
    done = calc.sooner("rank", "--format", "ids")
    assert done.stdout.split()[0] == "clips"
    assert "1 unknown test: line 1" in done.stderr
    assert "private" not in done.stderr


@pytest.mark.parametrize(("content", "words"), [
    ("\n\n", "names no test"), ("adds\n".encode("utf-16"), "save it as UTF-8")])
def test_a_file_that_holds_no_order(calc, content, words):
    assert words in calc.sooner("rank", "-s", f"@{calc.report('order', content)}", status=3).stderr


def test_mistakes_on_the_command_line(calc):
    assert "cannot read gone" in calc.sooner("rank", "-s", "@gone", status=3).stderr
    assert "goes after 'rank'" in calc.sooner("-s", "total", "rank", status=2).stderr
