import pytest
from project import junit, lcov

FIRST = """int sum(int n)
{
    int total = 0;
    for (int i = 0; i < n; i++)
        total += i;
    return total;
}
const char *greet(void)
{
    return "hello";
}
int twice(int n)
{
    return 2 * n;
}
int half(int n)
{
    return n / 2;
}
"""
SECOND = FIRST.replace("i < n", "i <= n").replace("hello", "goodbye all")
THIRD = SECOND.replace("2 * n", "3 * n")
COVERED = {"greets": [10], "sums": [3, 4, 5, 6], "broad": [14, 18], "halves": [18]}
SECONDS = {"greets": 1, "sums": 2, "broad": 4, "halves": 3}


@pytest.fixture
def bare_history(project):
    """v1 to v2 changes a loop condition and a string, and v2 to v3 a number."""
    project.commit({"calc.c": FIRST}, tag="v1")
    project.commit({"calc.c": SECOND}, tag="v2", message="Count the last one too")
    project.commit({"notes.txt": "later"}, message="Take notes")
    project.commit({"calc.c": THIRD}, tag="v3", message="Triple")
    project.write({".git/info/exclude": ".sooner\n",
                   ".sooner": "[ui]\nstrategies = combined-tk,total\nversions = tags\n"})
    return project


@pytest.fixture
def reports(folder):
    coverage = lcov({test: {"calc.c": lines} for test, lines in COVERED.items()})
    return folder.report("v1.info", coverage), folder.report("v1.xml", junit(SECONDS))


@pytest.fixture
def calc(bare_history, reports):
    """With coverage of v1, and the test sums failing on v2."""
    bare_history.sooner("import", "--at", "v1", *reports)
    failing = bare_history.report("v2.xml", junit(SECONDS, failing=["sums"]))
    bare_history.sooner("import", "--at", "v2", failing)
    return bare_history
