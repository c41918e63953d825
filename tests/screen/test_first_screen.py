"""What Compare shows before any key is pressed, and how it explains itself."""
import re

import pytest
from project import junit, lcov
from screen import Explorer


def sentence(explorer, title):
    above_plot = [row for row in explorer.pane(title)[1:4] if row[4] not in "┤│"]
    return " ".join(" ".join(above_plot).split())


def test_it_opens_on_faults_and_all_lines_are_one_key_away(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert sentence(explorer, "Faults found") == (
            "combined-tk finds the fault after 1 of 4 tests; total needs 3.")
        explorer.press("t")
        assert sentence(explorer, "Faults found") == (
            "combined-tk finds the fault after 2.0 s of 10.0 s; total needs 7.0 s.")
        explorer.press("t", "f", "c")
        assert sentence(explorer, "CovProfit, all lines") == (
            "total covers all the lines it can after 3 of 4 tests; combined-tk needs 3.")


def test_without_faults_it_opens_on_the_changed_code(bare_history, reports):
    bare_history.sooner("import", "--at", "v1", *reports)
    with Explorer(bare_history, "v1..v2") as explorer:
        assert sentence(explorer, "CovProfit, changed code") == (
            "combined-tk covers all the changed code it can after 2 of 4 tests; total needs 3.")
        assert "CovProfit, all lines" in explorer.press("c")
        assert "CovProfit, changed code" in explorer.press("c")
        explorer.press(":v2..v3~1", "Enter")
        assert sentence(explorer, "CovProfit, all lines").startswith("No production code changed.")


def test_the_demo_opens_on_a_pair_with_failures(folder):
    with Explorer(folder, "demo") as explorer:
        assert "v2.0 → v2.1" in explorer.lines[0]
        counts = re.fullmatch(r"blend finds both faults after (\d+) of 54 tests; "
                              r"combined needs (\d+), total (\d+)\.", sentence(explorer, "Faults"))
        assert int(counts[1]) < int(counts[2]) < int(counts[3])
        assert "✗ median_odd" in explorer.text
        assert explorer.text.count("?") == explorer.text.count("? help")


def test_a_test_without_coverage_has_one_question_mark(calc):
    calc.sooner("import", "--at", "v1", calc.report("more.xml", junit({"unmeasured": 1})))
    with Explorer(calc, "v1..v2") as explorer:
        explorer.press("f", "/unmeasured", "Enter")
        assert explorer.selected("B total").count("?") == 1


def test_c_is_a_count_in_every_ranking_and_only_the_leading_one_has_vs(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert explorer.pane("A comb")[1].split() == ["#", "test", "c", "d", "u", "div.", "vs", "B"]
        assert explorer.pane("B total")[1].split() == ["#", "test", "c", "d", "u"]
        assert re.findall(r"sums +(\S+)", explorer.text) == ["1", "1"]
        explorer.press("f")
        assert re.findall(r"vs .", explorer.text) == ["vs A"]


@pytest.mark.parametrize("size", [(80, 24), (200, 55)])
def test_curves_that_run_together_all_show(calc, size):
    # The three orders give one and the same curve.
    strategies = "ui.strategies=given,combined,additional-churn"
    with Explorer(calc, "--set", strategies, "--set", "ui.ascii=true", "v1..v2",
                  size=size) as explorer:
        explorer.press("c", "c")
        top, = (row for row in explorer.pane("CovProfit") if row.startswith("100%"))
        assert explorer.text.count(" = A") == 2
        assert min(map(top.count, "ABC")) >= len(top) // 10


def test_the_legend_leaves_the_plot_rather_than_hide_a_curve(project):
    lines = {f"t{n}": {"a.c": [n + 1]} for n in range(9)} | {"t9": {"a.c": range(10, 40)}}
    project.commit({"a.c": "".join(f"int a{n};\n" for n in range(40))}, tag="v1")
    project.commit({"notes.txt": "nothing"}, tag="v2")
    project.sooner("import", "--at", "v1", project.report("c.info", lcov(lines)))
    with Explorer(project, "-s", "total", "v1..v2") as explorer:
        assert "A total" in explorer.pane("CovProfit")[-3]
        explorer.press("o", "ui.strategies=total,given", "Enter")
        assert re.match(r" APSC A total \S+  B given", explorer.pane("CovProfit")[-2])


def test_the_kernel_shows_while_it_is_used_or_called(calc):
    with Explorer(calc, "v1..v2", size=(120, 40)) as explorer:
        names = [row.split()[0] for row in explorer.pane("Kernel")[1:13]]
        assert len(set(names)) == 12 and {"kernel", "type"} < set(names)
        assert "Kernel" not in explorer.press("o", "ui.strategies=total", "Enter")
        assert "Kernel" in explorer.press("W")
        assert "Kernel" not in explorer.press("Esc")
        assert "Kernel" in explorer.press("o", "ui.strategies=blend", "Enter")
        assert "Kernel" not in explorer.resize(80, 24) and "W weights" in explorer.text


def test_the_kernel_tells_what_the_last_change_did(calc):
    with Explorer(calc, "v1..v2") as explorer:
        assert "moved" not in explorer.press("W", "/operator", "Enter")
        explorer.press("h")
        assert "0 of first 4 moved" in explorer.text and "APFD 0.875 → 0.875" in explorer.text
        # The failing test goes from first to last, and the other three move up.
        explorer.press("o", "weight.operator=0", "Enter")
        assert "4 of first 4 moved" in explorer.text and "APFD 0.875 → 0.125" in explorer.text
        assert "moved" not in explorer.press("]")


def test_the_strategy_menu_is_grouped_and_dims_what_lacks_its_data(bare_history, reports):
    bare_history.sooner("import", "--at", "v1", reports[1])
    with Explorer(bare_history, "v1..v2", size=(100, 45)) as explorer:
        start = len(explorer.output)
        explorer.press("s")
        rows = [row[1:].strip() for row in explorer.pane("Strategies")[1:-1]]
        assert [row for row in rows if not row.startswith(("[", "@"))] == [
            "Start with these", "From coverage", "From past results", "Baselines", "From files"]
        assert rows[1].startswith("[ ] blend")
        assert rows[rows.index("From past results") + 1].startswith("[ ] recent")
        # The emulator keeps no faintness, so look at the last style before each name.
        styles = {name: re.findall(rb"\x1b\[([0-9;]*)m", explorer.output[start:].split(name)[0])[-1]
                  for name in (b"unchanged-tk", b"rocket-ema")}
        assert b"2" in styles[b"unchanged-tk"].split(b";")
        assert b"2" not in styles[b"rocket-ema"].split(b";")
        for keys, name in ("j" * 6, "churn"), ("k", "random"), ("g", "blend"), ("k", "blend"):
            explorer.press(keys)
            assert explorer.selected("Strategies").startswith(f"[ ] {name} ")


def test_a_version_has_as_many_units_in_one_pair_as_in_the_next(project):
    """The header has no coverage, and only the first pair changes it."""
    code = "int one(void)\n{\n\treturn 1;\n}\n"
    project.commit({"a.c": code, "a.h": "int x = 1;\nint y = 1;\nint z = 1;\n",
                    "tests/test_a.c": code}, tag="v1")
    project.commit({"a.h": "int x = 2;\nint y = 1;\nint z = 1;\n"}, tag="v2")
    project.commit({"a.c": code.replace("1", "2")}, tag="v3")
    project.sooner("import", "--at", "v1", project.report("c.info", lcov({"t": {"a.c": [3]}})))
    counts = "1 changed  0 deleted  0 added  3 unchanged units"
    with Explorer(project, "v1..v2", size=(100, 24)) as explorer:
        assert f"v1 → v2   {counts}" in explorer.text
        assert f"v2 → v3   {counts}" in explorer.press("]")
    pairs = project.sooner("eval", "v1..v2", "v2..v3", "-s", "total", "--per-pair").stdout
    assert re.findall(r"^v\d +v\d +1 +0 +0 +(\d+)", pairs, re.MULTILINE) == ["3", "3"]
