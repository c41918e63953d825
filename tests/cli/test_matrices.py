"""Plain matrices, on the five tests and ten faults of Rothermel et al. (2001)."""
import pytest

FINDS = {"A": [1, 5], "B": [1, 5, 6, 7], "C": [1, 2, 3, 4, 5, 6, 7], "D": [5], "E": [8, 9, 10]}
GRID = [["test", *(f"f{n}" for n in range(1, 11))],
        *([test, *(str(int(n in found)) for n in range(1, 11))] for test, found in FINDS.items())]
COVERAGE = "test,s1,s2,s3,s4,s5\nA,1,1,0,0,0\nB,1,1,1,0,0\nC,1,1,1,1,0\nD,1,0,0,0,0\nE,0,0,0,0,1\n"


def table(rows, between=","):
    return "".join(between.join(row) + "\n" for row in rows)


def sir():
    blocks = (f"unitest{t}:\n" + "".join(f"v{n}:\n\t{mark}\n" for n, mark in enumerate(row[1:], 1))
              for t, row in enumerate(GRID[1:]))
    return "\t10 listversions\n\t5 listtests\n" + "-x input\n" * 5 + "".join(blocks)


def load(folder, *options, coverage=None, faults=None, status=0):
    for kind, text in ("coverage", coverage), ("fault", faults):
        if text is not None:
            options += (f"--{kind}-matrix", folder.report(kind, text))
    return folder.sooner("--db", "book.db", "import", *options, status=status)


def apfd(folder, strategies):
    rows = folder.json("--db", "book.db", "eval", "-s", strategies)["strategies"]
    return [row["apfd"] for row in rows]


def order(folder, *options):
    return folder.ids("--db", "book.db", *options)


@pytest.mark.parametrize("place", ["folder", "calc"])
def test_the_textbook_example_inside_or_outside_a_repository(request, place):
    folder = request.getfixturevalue(place)
    assert "5 tests, 10 faults found" in load(folder, coverage=COVERAGE, faults=table(GRID)).stdout
    assert order(folder, "-s", "total") == list("CBADE")
    assert order(folder) == list("CEBAD")
    folder.write({"backwards": "E\nD\nC\nB\nA\n"})
    assert apfd(folder, "given,additional,@backwards") == pytest.approx([0.5, 0.84, 0.64])
    assert "Nothing new" in load(folder, coverage=COVERAGE, faults=table(GRID)).stdout


@pytest.mark.parametrize("faults", [
    table(zip(*GRID)).replace("test", "fault"),
    "\ufeffTable 1\r\n\r\n" + table(GRID, ";").replace("\n", "\r\n"),
    table([row[0], *({"0": "", "1": "X"}.get(cell, cell) for cell in row[1:])] for row in GRID),
    table(GRID, "  ").replace("test", ""),
    table(map(str, found) for found in FINDS.values()).replace(",", " ") + "\n",
    sir(),
    f"```csv\n{table(GRID)}```\n",
], ids=["turned", "spreadsheet", "crosses", "spaces", "lists", "sir", "pasted"])
def test_the_forms_of_a_matrix(folder, faults):
    load(folder, coverage=COVERAGE)
    load(folder, faults=faults)
    assert apfd(folder, "given,additional") == pytest.approx([0.5, 0.84])


@pytest.mark.parametrize(("text", "rows", "columns"), [
    (",a,b,c\nx,1,0,0\ny,1,1,1\n", ["y", "x"], ["a", "b", "c"]),
    (",1,2,3\n1,1,0,0\n2,1,1,1\n", ["2", "1"], ["1", "2", "3"]),
    ("1 0 0\n1 1 1\n", ["t2", "t1"], ["t1", "t2", "t3"]),
    ("100\n111\n", ["t2", "t1"], ["t1", "t2", "t3"])])
def test_a_table_that_reads_either_way_round_asks(folder, text, rows, columns):
    assert "--tests-in rows or --tests-in columns" in load(folder, coverage=text, status=2).stderr
    assert not (folder.path / "book.db").exists()
    for axis, wanted in ("rows", rows), ("columns", columns):
        load(folder, "--tests-in", axis, coverage=text)
        assert order(folder, "-s", "total") == wanted


def test_blank_lines_are_tests_that_find_nothing(folder):
    load(folder, coverage="1 2\n2\n\n3 4 5 \n", faults="\n1\n\n\n")
    assert order(folder, "-s", "total") == ["t4", "t1", "t2", "t3"]
    assert apfd(folder, "given") == [1 - 2 / 4 + 1 / 8]


def test_coverage_alone_says_how_to_add_faults(folder):
    load(folder, coverage=COVERAGE)
    assert "--fault-matrix" in folder.sooner("--db", "book.db", "eval").stderr


def test_faults_alone_score_an_order(folder):
    load(folder, faults=table(GRID))
    assert apfd(folder, "given") == [0.5]


@pytest.mark.parametrize(("faults", "words"), [
    ("test,f1\nA,1\nB,2\n", "line 3: '2' under 'f1' is neither 0 nor 1"),
    ("test,f1\nA,1\nA,0\n", "two rows are named 'A'"),
    ("test,f1\nZ,1\n", "the test 'Z', which the coverage matrix lacks"),
    ("A,1,0\nB,0,1\n", "names in its first row and column"),
    ("1 2\n3\n", "it has 2 tests, and the other matrix has 5"),
    ("1 0 1\n0 1\n", "the row has 2 cells"),
    ("3 99999999999\n", "limited to 2000000"),
    ("", "empty"), (sir()[:-8], "cut off")], ids=range(9))
def test_a_bad_matrix_is_explained_and_stores_nothing(folder, faults, words):
    assert words in load(folder, coverage=COVERAGE, faults=faults, status=3).stderr
    assert not (folder.path / "book.db").exists()


def test_matrices_and_repositories_stay_apart(calc):
    option = "--coverage-matrix", calc.report("coverage", COVERAGE)
    assert "--db" in calc.sooner("import", *option, status=2).stderr
    assert "belongs to a repository" in calc.sooner("--db", ".git/sooner/sooner.db", "import",
                                                    *option, status=2).stderr
    assert "--coverage-matrix" in calc.sooner("import", option[1], status=3).stderr
    load(calc, coverage=COVERAGE)
    assert "holds matrices" in calc.sooner("import", "book.db", status=3).stderr
    assert "no versions" in calc.sooner("--db", "book.db", "rank", "v1", status=2).stderr
    assert "work tree" in calc.sooner("--db", "book.db", "run", status=3).stderr
