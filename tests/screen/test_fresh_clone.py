"""The explorer in a repository of which nothing is recorded."""
from screen import Explorer

APP = "def inner(n):\n    return n + 1\ndef outer(n):\n    return inner(n) * 2\n"
TESTS = "from app import outer\ndef test_outer(): assert outer(1)\n"


def test_every_view_marks_its_estimates(project):
    project.commit({"app.py": APP, "test_a.py": TESTS, "test_b.py": "def test_idle(): pass\n"})
    project.commit({"app.py": APP.replace("n + 1", "n - 1")})
    with Explorer(project, size=(140, 40)) as explorer:
        assert "CovProfit, changed code, estimated" in explorer.text
        assert "~APSC" in explorer.text
        assert "~1 ~0 ~1" in explorer.text
        assert "Estimated from the source" in explorer.status
        assert "Units that it is estimated to reach" in explorer.press("Enter")
        churn = explorer.press("q", "2")
        assert "Estimated tests of inner" in churn
        assert "~ test_outer → outer → inner" in churn
        triage = explorer.press("3", "b", *"1tests", "Enter")
        assert "estimated: ~1 of ~1" in triage
        assert "no coverage of" in triage


def test_it_opens_on_the_last_change_of_code_before_the_checkout(project):
    for number in range(1, 4):
        project.commit({"app.py": APP.replace("+ 1", f"+ {number}")}, tag=f"v{number}")
    project.commit({"README.md": "More words.\n"})
    with Explorer(project) as explorer:
        assert "v2 → v3" in explorer.text
    project.git("checkout", "-q", "v2")
    with Explorer(project) as explorer:
        assert "v1 → v2" in explorer.text
