"""What departs from the papers is said where a user meets it."""
from screen import Explorer

INSTRUCTIONS = ("--set", "coverage.weight=instructions")


def jacoco(name):
    return (f'<report name="r"><package name=""><sourcefile name="{name}">'
            '<line nr="4" mi="0" ci="9" mb="0" cb="0"/></sourcefile></package></report>')


def test_the_list_of_strategies_names_each_departure(folder):
    listed = {each["name"]: each["departure"] for each in folder.json("strategies")["strategies"]}
    assert "rocket.window=0" in listed["rocket"] and "new tests" in listed["churn"]
    assert "kernel.scope=whole" in listed["combined-tk"] and listed["given"] is None
    printed = folder.sooner("strategies")
    assert len(printed.stdout.splitlines()) == 1 + len(listed)
    assert "not as published: churn-tk, unchanged-tk, combined-tk: diversity" in printed.stderr


def test_the_menu_marks_them_and_the_terms_explain(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "* departs from its paper; x says how" in explorer.press("s")
        assert "combined-tk *" in explorer.text and "given *" not in explorer.text
        assert "Not as published: by default" in explorer.press("x", "/last five", "Enter")


def test_lines_in_place_of_instructions_are_never_silent(calc):
    warning = "the coverage has no instruction counts, so lines are counted"
    for command in (("rank", "v1..v2", "-s", "total"), ("eval", "v1..v2"), ("eval", "--all")):
        asked, plain = calc.sooner(*INSTRUCTIONS, *command), calc.sooner(*command)
        assert asked.stderr.count(warning) == 1 and "instruction" not in plain.stderr
        assert asked.stdout == plain.stdout
    with Explorer(calc, "v1..v2") as explorer:
        assert "instruction" not in explorer.text
        explorer.press("o", "coverage.weight=instructions", "Enter")
        explorer.press("j")
        assert warning in explorer.status


def test_only_files_without_instructions_are_warned_of(project):
    project.commit({"A.java": "\n" * 9, "b.c": "\n" * 9}, tag="v1")
    project.commit({"A.java": "\n" * 10}, tag="v2")
    rank = (*INSTRUCTIONS, "rank", "v1..v2", "-s", "total")
    project.sooner("import", "--at", "v1", "--test", "a", project.report("a.xml", jacoco("A.java")))
    assert "instruction" not in project.sooner(*rank).stderr
    lines = project.report("b.info", "TN:b\nSF:b.c\nDA:1,1\nend_of_record\n")
    project.sooner("import", "--at", "v1", lines)
    assert "some files have no instruction counts" in project.sooner(*rank).stderr
