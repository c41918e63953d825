"""The Churn view's source and syntax trees."""
import re

from screen import Explorer


def two_versions(project, old, new, path="a.c"):
    project.commit({path: old}, tag="v1")
    project.commit({path: new}, tag="v2")
    return project


def function(*lines):
    return "void f(int n)\n{\n" + "".join(f"\t{line}\n" for line in lines) + "}\n"


def marked(explorer):
    """The runs of reversed text to the right of the margin."""
    rows = ([explorer.screen.buffer[y][x] for x in range(13, explorer.screen.columns)]
            for y in range(2, explorer.screen.lines - 2))
    text = "\n".join("".join(cell.data if cell.reverse else "\n" for cell in row) for row in rows)
    return [run for run in text.split("\n") if run]


def test_differing_tokens_are_marked_without_colour(calc):
    size = calc.json("churn", "v1..v2")["units"][0]["edits"][0]["size"]
    with Explorer(calc, "v1..v2", size=(120, 24), env={"NO_COLOR": "1"}) as explorer:
        explorer.press("2", "Enter")
        assert re.fullmatch(rf"{size:.2f} +1│4- +for .*i < n; i\+\+\) +│4\+ +for .*i <= n; i\+\+\)",
                            explorer.selected("Source of sum"))
        assert "loop condition (modified); 1 test reaches it" in explorer.pane("Source")[-1]
        assert marked(explorer) == ["<", "<="]
        explorer.press("d")
        assert [row[12:14] for row in explorer.pane("Source")[4:8]] == ["3 ", "4-", "4+", "5 "]
        explorer.press("y")
        assert marked(explorer) == ["<", "<="]
        assert re.search(r"~[ ╎]+binary_expression +│.*~[ ╎]+binary_expression", explorer.text)
        assert "Changes" in explorer.press("q")


def test_edits_are_stepped_through_and_brought_into_view(project):
    far = "call(" + "n, " * 60
    lines = ["first(1);", *(f"step{i}(n);" for i in range(60)), far + "1);", "last(n);"]
    two_versions(project, function(*lines), function(*lines).replace("1);", "7);"))
    with Explorer(project, "v1..v2") as explorer:
        explorer.press("2", "Enter")
        assert "first(1)" in explorer.selected("Source") and "edit 1 of 2" in explorer.text
        explorer.press(".")
        assert re.search(r"64- ….*n, 1\);.*64\+ ….*n, 7\);", explorer.selected("Source"))
        assert "no later edit" in explorer.press(".")
        explorer.press("h" * 40)
        assert re.search(r"64- +call\(n, .*…│", explorer.selected("Source"))
        assert marked(explorer) == ["…", "…"]
        explorer.press("l" * 99)
        assert "7);" in explorer.selected("Source")
        explorer.press(",", "/step40", "Enter")
        assert "step40(n);" in explorer.selected("Source")
        assert "step40" in explorer.press("y")


def test_tabs_wide_characters_and_stray_bytes_stay_in_their_column(project):
    lines = [b'a("\xe6\xbc\xa2\xe5\xad\x97",\t1);', b'b("\x1b[31m\x07\xff\xe2\x80\xae", 1);',
             b'c("' + "漢".encode() * 60 + b'");', b'd("e\xcc\x81", 1);']
    old = b"void f(void)\r\n{\r\n" + b"".join(b"\t" + line + b"\r\n" for line in lines) + b"}\r\n"
    two_versions(project, old, old.replace(b"1);", b"2);"))
    with Explorer(project, "v1..v2", size=(140, 24)) as explorer:
        explorer.press("2", "Enter")
        assert 'a("漢 字 ",   1);' in explorer.text and 'b("?[31m???", 1);' in explorer.text
        assert marked(explorer) == ["1", "2"] * 3
        for keys in "", "l", "l":
            explorer.press(keys)
            rules = {tuple(found.start() for found in re.finditer("[│┃]", line))
                     for line in explorer.lines[2:10]}
            assert len(rules) == 1
        explorer.press("y", "G")
        assert b"\x07" not in explorer.output and "\u202e".encode() not in explorer.output


def test_added_and_deleted_units_take_the_whole_width(project):
    two_versions(project, "int old(void)\n{\n\treturn 1;\n}\n", "struct fresh { int n; };\n")
    with Explorer(project, "v1..v2") as explorer:
        explorer.press("2", "Enter")
        assert explorer.selected("Source of old, deleted").endswith("?│1- int old(void)")
        explorer.press("J")
        assert explorer.selected("Source of fresh, added").endswith("1+ struct fresh { int n; };")


def test_a_file_without_a_grammar_says_so(project):
    two_versions(project, "echo 1\n", "echo 2\n", "run.sh")
    fallback = project.json("churn", "v1..v2")["files"][0]["fallback"]
    with Explorer(project, "v1..v2") as explorer:
        assert fallback in explorer.press("2", "Enter") and "echo 2" in explorer.text
        assert "no syntax tree" in explorer.press("y", "j", ".", "l")


def test_a_unit_of_50000_lines(project):
    old = function(*(f"n += {i};" for i in range(50000)))
    two_versions(project, old, old.replace("n += 40000;", "n -= 40000;"))
    with Explorer(project, "v1..v2") as explorer:
        explorer.press("2", "Enter")
        assert re.search(r"40003\+ +n -= 40000;", explorer.selected("Source"))
        explorer.press("G")
        assert "50003 of 50003" in explorer.text
        explorer.press("y", ",")
        assert marked(explorer) == ["+=", "-="]
        assert re.search(r"… +━? *\d{6} of \d{6} $", explorer.pane("Trees")[-1])


def test_the_editor_opens_where_the_line_is_today(calc):
    log = calc.outside / "editor.log"
    editor = calc.report("editor", f'#!/bin/sh\necho "$@" >> "{log}"\n')
    editor.chmod(0o755)
    calc.write({"calc.c": "\n\n" + (calc.path / "calc.c").read_text()})
    with Explorer(calc, "v1..v2", env={"VISUAL": str(editor)}) as explorer:
        explorer.press("2")
        explorer.press("j", "e")
        explorer.press("k", "Enter")
        explorer.press("j", "e")
    assert log.read_text().splitlines() == [f"+{line} {calc.path}/calc.c" for line in (12, 7)]


def test_an_edit_deep_in_a_tree_or_far_along_a_line_is_found(project):
    old = function("g(" + "(" * 400 + "1" + ")" * 400 + ");", "int t[] = {" + "5, " * 10000 + "2};")
    two_versions(project, old, old.replace("1)", "3)").replace("2}", "4}"))
    with Explorer(project, "v1..v2") as explorer:
        explorer.press("2", "Enter")
        for _ in "source", "trees":
            assert {"1", "3"} <= set(marked(explorer))
            explorer.press(".")
            assert {"2", "4"} <= set(marked(explorer))
            explorer.press(",", "y")


def test_a_unit_too_large_for_the_whole_scope_says_so(project):
    old = function(*(f"n += {i};" for i in range(400))) + "int g(void)\n{\n\treturn 7;\n}\n"
    two_versions(project, old, old.replace(" 7;", " 8;"))
    whole = ["--set", "kernel.scope=whole", "v1..v2"]
    assert [unit["coarse"] for unit in project.json("churn", *whole)["units"]] == [True, False]
    assert "f is too large for kernel.scope=whole" in project.sooner("churn", *whole).stdout
    with Explorer(project, *whole) as explorer:
        explorer.press("2", "/a.c f", "Enter")
        assert "It is too large" in explorer.press("Enter")
        assert "It is too large" not in explorer.press("o", "kernel.scope=statement", "Enter")
