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
        assert "additional finds both faults after 2 of 3 tests" in screen.text
        screen.press("2", "3", "4", "1")
        assert screen.lines[0].split()[2:] == "matrices 4 items covered 2 faults found".split()
        assert "Tags" not in screen.text
        assert "CovProfit, all items" in screen.press("c")
        assert screen.pane("A ")[1].split() == ["#", "test", "items", "vs", "B"]
    status = folder.sooner("--db", "book.db", "status").stdout
    assert "Coverage  a matrix of 3 tests\nFaults    a matrix of 3 tests\n" in status
    assert "commit" not in status


def test_an_approximate_order_is_called_so_everywhere(folder):
    rows = (" ".join(str(bit) for bit in range(13) if test >> bit & 1) for test in range(1, 5002))
    coverage = folder.report("coverage", "\n".join(rows))
    folder.sooner("--db", "big.db", "import", "--coverage-matrix", coverage)
    ranked = folder.json("--db", "big.db", "rank")
    places, last = ranked["approximate_after"], ranked["tests"][-1]["id"]
    remark = f"additional is approximate after its first {places} places"
    assert 500 <= places < 513
    assert remark in folder.sooner("--db", "big.db", "rank").stderr
    assert folder.json("--db", "big.db", "rank", "-s", "total")["approximate_after"] is None
    assert "approximate place" in folder.sooner("--db", "big.db", "explain", "--test", last).stdout
    assert "additional is approximate" in folder.sooner("--db", "big.db", "eval").stderr
    assert folder.json("--db", "big.db", "eval")["approximate"]
    assert not folder.json("--db", "big.db", "eval", "-s", "total")["approximate"]
    with Explorer(folder, "--db", "big.db") as screen:
        assert remark in screen.status
        screen.press("a")
        assert "additional is approximate" in "".join(screen.pane("All pairs"))
