import pytest
from project import junit, lcov


@pytest.fixture
def repo(project):
    """Three versions. The test 'old' is only in the first."""
    for number in (1, 2, 3):
        tests = ["kept", "old"] if number == 1 else ["kept"]
        project.commit({"a.c": f"int a = {number};\n"}, tag=f"v{number}")
        dated = ["--date", f"2020-01-0{number}"] if number < 3 else []
        project.sooner("import", "--cycle", f"c{number}", *dated,
                       project.report("c.info", lcov(dict.fromkeys(tests, {"a.c": [1]}))),
                       project.report("r.xml", junit(dict.fromkeys(tests, 1))))
    return project


def listed(repo, *args):
    return [(item["kind"], item["name"]) for item in repo.json(*args)["items"]]


def test_it_drops_only_when_told(repo):
    command = ["prune", "--keep-coverage", "2", "--keep-cycles", "1"]
    wanted = [("coverage", "v1"), ("cycle", "c1"), ("cycle", "c2")]
    assert "--yes" in repo.sooner(*command).stdout
    assert listed(repo, *command) == listed(repo, *command, "--yes") == wanted
    status = repo.json("status")
    assert ([row["name"] for row in status["coverage"]], status["cycles"]) == (["v2", "v3"], 1)
    assert repo.sooner(*command).stdout == "Nothing to drop.\n"


def test_the_coverage_in_use_and_undated_cycles_stay(repo):
    repo.git("checkout", "-q", "v2")
    others = [("coverage", "v1"), ("coverage", "v3")]
    assert listed(repo, "prune", "--keep-coverage", "1") == others
    assert listed(repo, "prune", "--older-than", "1d") \
        == others + [("cycle", "c1"), ("cycle", "c2")]


def test_removed_tests_leave_old_coverage_and_cycles(repo):
    assert listed(repo, "prune", "--removed-tests") == []
    assert listed(repo, "--set", "history.recent=2", "prune", "--removed-tests", "--yes") \
        == [("test", "old")]
    status = repo.json("status")
    assert (status["tests"], status["coverage"][0]["tests"], status["first_cycle"]["tests"]) \
        == (1, 1, 1)
    repo.sooner("import", repo.report("r.xml", junit({"old": 2})))
    assert repo.json("status")["only_in_results"] == ["old"]


def test_the_cache_can_go(repo):
    cache = repo.path / ".git/sooner/cache.db"
    cache.write_text("anything")
    repo.sooner("prune", "--cache", "--yes")
    assert not cache.exists()
    assert repo.json("status")["tests"] == 2


def test_it_needs_to_be_told_what(project):
    assert "--keep-cycles" in project.sooner("prune", "--yes", status=2).stderr
