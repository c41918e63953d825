"""Orders and matrices from elsewhere, in the explorer."""
from screen import Explorer


def test_an_order_from_the_command_line(calc):
    calc.report("order", "halves\ngone\n")
    with Explorer(calc, "-s", "@../order,total", "v1..v2", size=(120, 30)) as screen:
        assert "1 unknown test: 'gone' on line 2" in screen.status
        assert "halves" in screen.selected("A ")


def test_an_order_from_the_list_of_strategies(calc):
    calc.report("order", "halves\n")
    with Explorer(calc, "v1..v2", size=(120, 30)) as screen:
        screen.press("s", "End", "Enter", *"../order", "Enter")
        assert "@../order" in screen.text


def test_matrices_without_a_repository(folder):
    folder.sooner("--db", "book.db", "import",
                  "--coverage-matrix", folder.report("coverage", "1\n1 2 3\n4\n"),
                  "--fault-matrix", folder.report("faults", "\n1\n2\n"))
    with Explorer(folder, "--db", "book.db", size=(120, 30)) as screen:
        assert "additional" in screen.text
        assert "t2" in screen.selected("A ")
        screen.press("2", "3", "4", "1")
        assert "matrix → faults" in screen.text
