"""A replay gives strategies the change that each cycle tested."""
import pytest
from project import lcov

NAMES = ["apple", "brick", "cloud", "daisy", "ember", "frost"]


def source(name, value):
    return {f"{name}.py": f"def {name}(x):\n    return x + {value}\n"}


def node(name):
    return f"tests/test_{name}.py::test_{name}"


@pytest.fixture
def commits(project):
    """After the first, each commit edits the next module, and so breaks its test."""
    files = {}
    for name in NAMES:
        files |= source(name, 0)
        files[f"tests/test_{name}.py"] = (
            f"from {name} import {name}\ndef test_{name}():\n    assert {name}(1) == 1\n")
    return [project.commit(files)] + [project.commit(source(name, 1)) for name in NAMES]


def store(project, cycles, *options):
    """Takes (commit, base, the name that fails) for each cycle."""
    rows = [f"{number},{commit},{base},{node(name)},1,{int(name == failing)}\n"
            for number, (commit, base, failing) in enumerate(cycles) for name in NAMES]
    table = project.report("h.csv", "cycle,commit,base,test,duration,verdict\n" + "".join(rows))
    return project.sooner(*options, "import", table)


def chain(commits):
    return [(commit, "", name) for commit, name in zip(commits, [None, *NAMES])]


def replay(project, *args):
    report = project.json("--set", "blend.history=0", "replay", *args)
    return report["cycles_with_change"], *(round(s["apfd"], 3) for s in report["strategies"])


FIRST = round(1 - 1 / 12, 3)


@pytest.mark.threads
def test_the_change_is_from_the_nearest_built_ancestor(project, commits):
    store(project, chain(commits))
    assert replay(project, "-s", "blend", "--seeds", "3") == (6, FIRST)
    assert "known for 6 of the 6 failing cycles" in project.sooner("replay").stdout
    assert replay(project, "-s", "rocket")[0] == 0


def test_a_later_cycle_is_no_built_ancestor(project, commits):
    store(project, chain(commits)[::-1])
    assert replay(project, "-s", "blend")[0] == 0


def test_a_base_is_used_also_if_added_later_or_merged(project, commits):
    cycles = [(commits[i + 1], commits[i], NAMES[i]) for i in (5, 3, 1)]
    other = project.outside / "other.db"
    store(project, [(commit, "", name) for commit, _, name in cycles], "--db", other)
    store(project, cycles, "--db", other)
    project.sooner("import", other)
    assert replay(project, "-s", "blend") == (3, FIRST)


def test_a_base_that_cannot_be_used_loses_no_results(project, commits):
    notes = store(project, [(commits[1], "nowhere", "apple")]).stderr
    assert "bases that this clone lacks" in notes
    table = project.report("two.csv", "cycle,base,test,verdict\n9,8,a,pass\n9,16,b,fail\n")
    assert "different bases" in project.sooner("import", table).stderr
    assert project.json("replay")["cycles"] == 2


def test_passing_cycles_get_their_change_only_under_a_budget(project, commits):
    store(project, [(commit, "", name if name == "frost" else None)
                    for commit, _, name in chain(commits)])
    assert replay(project, "-s", "blend")[0] == 1
    assert replay(project, "-s", "blend", "--budget", "1tests")[0] == 6


def test_strategies_that_need_coverage_get_it(project, commits):
    coverage = lcov({node(name): {f"{name}.py": [2]} for name in NAMES})
    project.sooner("import", "--at", commits[0], project.report("c.info", coverage))
    store(project, chain(commits))
    assert replay(project, "-s", "combined,additional-churn") == (6, FIRST, FIRST)
    assert "only ties" not in project.sooner("replay", "-s", "combined").stderr


def test_without_the_repository_commits_change_nothing(project, commits, tmp_path_factory):
    store(project, chain(commits), "--db", with_commits := project.outside / "a.db")
    store(project, [("", "", name) for name in [None, *NAMES]])
    away = project.json("-C", tmp_path_factory.mktemp("away"), "--db", with_commits, "replay")
    assert away["strategies"] == project.json("replay")["strategies"]
