"""churn --hot-spots, on a history that can be counted on paper."""
import csv

import pytest


def source(**returns):
    return {"a.c": "".join(f"int {name}(int n)\n{{\n\treturn {value};\n}}\n"
                           for name, value in returns.items())}


@pytest.fixture
def history(project):
    project.commit(source(often="n + 1", once="n * 2", gone="n - 3", calm="n"), tag="v1")
    project.commit(source(often="n + 2", once="n * 2", gone="n - 4", calm="n"))
    project.commit(source(often="n + 3", once="n * 2", gone="n - 4", calm="n"), tag="v2")
    project.commit(source(often="n + 4", once="f(n) / g(n)", calm="n"), tag="v3")
    project.commit(source(often="n + 5", once="f(n) / g(n)", calm="n", fresh="7"), tag="v4")
    return project


def counts(project, pairs, *settings):
    report = project.json(*settings, "churn", "--hot-spots", pairs)
    return [(spot["name"], spot["changes"]) for spot in report["hot_spots"]]


def test_units_are_ordered_by_changes_and_then_by_diversity(history):
    report = history.json("churn", "--hot-spots", 10)
    assert [report[key] for key in ("from_name", "to_name", "pairs", "versions")] == [
        "v1", "v4", 3, "tags"]
    assert [(spot["name"], spot["changes"], spot["latest_from"], spot["latest_to"], spot["deleted"])
            for spot in report["hot_spots"]] == [
        ("often", 3, "v3", "v4", False), ("once", 1, "v2", "v3", False),
        ("gone", 1, "v1", "v2", True)]


def test_diversity_is_the_sum_of_what_churn_reports(history):
    each = [unit["diversity"] for pair in ("v1..v2", "v2..v3", "v3..v4")
            for unit in history.json("churn", pair)["units"] if unit["name"] == "often"]
    for _ in "computed", "cached":
        spot = history.json("churn", "--hot-spots", 3)["hot_spots"][0]
        assert spot["diversity"] == pytest.approx(sum(each), abs=1e-5)


def test_only_the_last_pairs_count(history):
    assert counts(history, 1) == [("often", 1)]
    assert counts(history, 2) == [("often", 2), ("once", 1)]
    assert counts(history, 9, "--set", "ui.versions=commits")[0] == ("often", 4)
    history.write(source(often="n + 5", once="f(n) / g(n)", calm="-n", fresh="7"))
    assert counts(history, 1) == [("calm", 1)]


def test_text_and_csv(history):
    lines = history.sooner("churn", "--hot-spots", 3).stdout.splitlines()
    assert lines[0] == "v1..v4: 3 units changed in 3 pairs of tags"
    assert lines[2].split()[2:] == ["a.c", "often", "v3..v4"]
    assert lines[4].endswith("v1..v2, since deleted")
    rows = list(csv.reader(
        history.sooner("churn", "--hot-spots", 3, "--format", "csv").stdout.splitlines()))
    assert rows[0] == "changes diversity path name latest_from latest_to deleted".split()
    assert [row[3] for row in rows[1:]] == ["often", "once", "gone"]


def test_a_single_commit_has_no_pairs(project):
    project.commit(source(only="n"))
    report = project.json("churn", "--hot-spots", 5)
    assert (report["pairs"], report["hot_spots"]) == (0, [])


@pytest.mark.parametrize("words, message", [
    (["0"], "--hot-spots"), (["many"], "many"), (["2", "v1..v2"], "takes no range")])
def test_mistakes_are_named(history, words, message):
    assert message in history.sooner("churn", "--hot-spots", *words, status=2).stderr
