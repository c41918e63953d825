"""eval over several pairs: its rows, statistics, seeds, sweeps and figures."""
import csv
import io
import statistics
from xml.etree import ElementTree

import pytest
from project import Project, junit, lcov

# "given" runs them in this order, and "fastest" in the reverse.
SECONDS = {"a": 4, "b": 3, "c": 2, "d": 1}
FAILING = "dddddcdb"
GIVEN = [1 - ("abcd".index(test) + 1) / 4 + 1 / 8 for test in FAILING]
RANGES = [f"v{i}..v{i + 1}" for i in range(1, 9)]


def source(version):
    return "".join(f"int {name}(void)\n{{\n    return {version if name == 'd' else 0};\n}}\n"
                   for name in SECONDS)


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """v0 has no coverage. Each of v2 to v9 changes d(), and fails the next test of FAILING."""
    outside = tmp_path_factory.mktemp("study")
    project = Project(outside / "<work>", outside)
    project.git("init", "-q")
    project.commit({"a.c": source(0)}, tag="v0")
    for version, failing in enumerate(" " + FAILING, 1):
        project.commit({"a.c": source(version)}, tag=f"v{version}")
        covered = lcov({test: {"a.c": [3 + 4 * i]} for i, test in enumerate(SECONDS)})
        project.sooner("import", project.report("r.xml", junit(SECONDS, {failing})),
                       project.report("r.info", covered))
    return project


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def figure(path):
    root = ElementTree.parse(path).getroot()
    return root, [text.text for text in root.findall(".//{*}text")]


def test_strategies_are_compared_with_the_best_or_a_named_baseline(releases):
    report = releases.json("eval", "--all", "-s", "given,fastest,churn")
    given, fastest, churn = report["strategies"]
    assert (report["by"], report["too_few_pairs"]) == ("apfd", False)
    assert given["apfd"] == pytest.approx(statistics.mean(GIVEN))
    assert (fastest["finding"], fastest["p"], given["baseline"]) == ("baseline", None, "fastest")
    # Six differences of -3/4, one of -1/4 and one of 1/4: the smaller rank sum is 1.5.
    assert given["difference"] == pytest.approx(-9 / 16)
    assert (given["p"], given["p_holm"], given["finding"]) == (6 / 256, 12 / 256, "worse")
    margin = 2.3646242510 * statistics.stdev(2 * score - 1 for score in GIVEN) / 8 ** 0.5
    assert given["difference_high"] == pytest.approx(-9 / 16 + margin)
    assert given["a12"] == 2 / 64
    assert (churn["finding"], churn["reordered_pairs"]) == ("may be noise", 8)

    fastest, given = rows(releases.sooner("eval", *RANGES, "-s", "fastest", "--baseline", "given",
                                          "--format", "csv"))
    assert (fastest["finding"], float(fastest["p_holm"])) == ("better", 6 / 256)


def test_unscored_pairs_are_apart_from_the_rows_and_the_means(releases):
    report = releases.json("eval", "--all", "-s", "given")
    assert [pair["to_name"] for pair in report["unscored"]] == ["v1"]
    assert [pair["strategies"][0]["apfd"] for pair in report["pairs"]] == GIVEN
    done = releases.sooner("eval", "--all", "-s", "given", "--per-pair", "--format", "csv")
    assert [float(row["given.apfd"]) for row in rows(done)] == GIVEN
    counts = {"changed": 1, "deleted": 0, "unchanged": 3, "tests": 4, "faults": 1}
    assert {key: int(rows(done)[0][key]) for key in counts} == counts
    assert {key: report["pairs"][0][key] for key in counts} == counts
    assert "v0..v1" in done.stderr
    text = releases.sooner("eval", "--all", "-s", "given", "--per-pair").stdout
    assert "Means over 8 pairs, 8 with failures" in text
    assert f"Not scored, as {report['unscored'][0]['reason']}: v0..v1" in text


def test_too_few_pairs_are_said_to_be(releases):
    report = releases.json("eval", *RANGES[:5], "-s", "given,fastest")
    given = report["strategies"][0]
    assert report["too_few_pairs"]
    assert (given["difference"], given["difference_low"], given["p"]) == (-0.75, None, None)
    text = releases.sooner("eval", *RANGES[:6], "-s", "given,fastest,churn").stdout
    assert "Too few pairs for 2 comparisons" in text


def test_seeds_give_the_mean_and_spread_of_single_runs(releases):
    single = [releases.json("--set", f"seed={seed}", "eval", *RANGES[4:6], "-s", "random")
              ["strategies"][0]["apfd"] for seed in range(3, 8)]
    random, given = releases.json("--set", "seed=3", "eval", *RANGES[4:6], "-s", "random,given",
                                  "--seeds", "5")["strategies"]
    assert [random[key] for key in ("apfd", "spread", "least", "most")] == pytest.approx(
        [statistics.mean(single), statistics.stdev(single), min(single), max(single)])
    assert random["spread"] > given["spread"] == 0


def test_a_sweep_shows_which_strategies_a_setting_moves(releases):
    report = releases.json("eval", *RANGES[:2], "-s", "churn,given", "--sweep",
                           "churn.granularity=method,file")
    assert [(row["name"], row["value"], row["apfd"], row["finding"])
            for row in report["strategies"]] == [
        ("churn", "method", 7 / 8, "baseline"), ("churn", "file", 1 / 8, "too few pairs"),
        ("given", "method", 1 / 8, "baseline"), ("given", "file", 1 / 8, "same order")]


def test_plots_are_titled_and_labelled(releases, tmp_path):
    path = tmp_path / "figure.svg"
    releases.sooner("eval", "--all", "-s", "given,fastest", "--plot", path)
    root, texts = figure(path)
    assert {"<work>: APFD on 8 pairs of versions", "given", "fastest"} <= set(texts)
    places = [float(circle.get("cx")) for circle in root.findall("{*}circle")]
    assert len(places) == 16 and places[:6] == [min(places)] * 6

    assert "best 8 of" in releases.sooner("eval", "v1..v2", "--plot", path).stderr
    root, texts = figure(path)
    assert {"tests run", "faults found", "churn: APFD 0.875"} <= set(texts)
    assert len({each.get("stroke-dasharray") for each in root.findall("{*}path")} - {None}) == 8


@pytest.mark.parametrize("words, status, message", [
    ("v1..v2 v1..v2", 2, "same pair"), ("v1..v2 v2..v3 --faults f.csv", 2, "one pair"),
    ("--mutants --faults f.csv", 2, "not both"), ("--plot a.png", 2, ".svg"),
    ("--sweep seed=1", 2, "two values"), ("--sweep seed=1,1", 2, "twice"),
    ("--sweep sed=1,2", 2, "seed"), ("--by speed", 2, "apfdc"), ("--seeds 0", 2, "--seeds"),
    ("--baseline totl", 2, "total"), ("v1..v2 --mutants", 3, "no faults were planted"),
])
def test_mistakes_are_named(releases, words, status, message):
    assert message in releases.sooner("eval", *words.split(), status=status).stderr
