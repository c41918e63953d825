"""The demo: making it, what its history promises, and that its recording is true."""
import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict

import pytest
from project import ROOT, SOONER, Project

RECORDING = ROOT / "share" / "demo" / "recording"
REGRESSIONS = {
    "v1.1": {"modulo_by_zero", "error_messages"},
    "v1.4": {"small_primes", "count_primes"},
    "v1.6": {"cube_root"},
    "v1.9": {"fuel_economy", "unit_volumes"},
    "v2.1": {"median_odd", "median_even"},
    "v2.3": {"grouped_answers", "print_groups"},
}


@pytest.fixture(scope="module")
def tally(tmp_path_factory):
    """One demo for all the tests that only read it."""
    outside = tmp_path_factory.mktemp("tally")
    made = Project(outside / "demo", outside)
    made.sooner("demo", "--no-ui", ".")
    return made


def history(recording=RECORDING):
    with gzip.open(recording / "history.csv.gz", "rt") as file:
        return list(csv.DictReader(file))


def coverage(recording):
    return {path.name: gzip.decompress(path.read_bytes()).decode().splitlines()
            for path in (recording / "coverage").iterdir()}


def test_commits_have_the_ids_that_were_recorded(tally):
    recorded = list(dict.fromkeys(row["commit"] for row in history()))
    assert tally.git("rev-list", "--reverse", "main").split() == recorded
    assert len(recorded) == 54
    assert len(tally.git("tag").split()) == 14
    assert set(tally.git("log", "--format=%an <%ae>%n%cn <%ce>").splitlines()) == {
        "sooner demo <demo@example.org>"}
    tally.git("fsck", "--strict")


def test_working_tree_has_one_unstaged_change(tally):
    assert tally.call("git", "status", "--porcelain").stdout == " M src/units.c\n"


def test_needs_no_other_program_and_ignores_the_users_settings(folder, tally):
    folder.report(".gitconfig", "[core]\nautocrlf = true\n[init]\ndefaultBranch = trunk\n")
    config = folder.outside / ".config" / "sooner"
    config.mkdir(parents=True)
    (config / "config").write_text("[import]\nmap = src=lib\ncolumn = test=Name\n")
    folder.call("env", "PATH=/nonexistent", "TZ=Asia/Tokyo", SOONER, "demo", "--no-ui", ".")
    assert folder.git("rev-parse", "main") == tally.git("rev-parse", "main")
    assert (folder.path / "src/units.c").read_bytes() == (tally.path / "src/units.c").read_bytes()


@pytest.mark.parametrize("cache, place", [
    (None, ".cache"), ("relative", ".cache"), ("{}/my cache", "my cache")])
def test_default_folder_is_in_the_cache(folder, cache, place):
    if cache:
        folder.env["XDG_CACHE_HOME"] = cache.format(folder.outside)
    made = folder.outside.resolve() / place / "sooner" / "demo"
    assert folder.sooner("demo", "--no-ui").stdout == f"Made the demo in {made}\n"
    assert (made / ".git/sooner/sooner.db").is_file()
    assert not os.listdir(folder.path)


def test_without_a_home_it_asks_for_a_folder(folder):
    del folder.env["HOME"]
    assert "name a folder" in folder.sooner("demo", "--no-ui", status=3).stderr


@pytest.mark.parametrize("name", ["notes.txt", ".hidden", ".git/HEAD"])
def test_refuses_a_folder_in_use(folder, name):
    folder.write({name: "mine"})
    before = sorted(folder.path.rglob("*"))
    assert "not empty" in folder.sooner("demo", "--no-ui", ".", status=3).stderr
    assert sorted(folder.path.rglob("*")) == before


def test_refuses_a_file_an_empty_name_and_another_database(folder):
    folder.write({"notes": "mine"})
    assert "notes" in folder.sooner("demo", "--no-ui", "notes", status=3).stderr
    assert "empty" in folder.sooner("demo", "--no-ui", "", status=2).stderr
    assert "--db" in folder.sooner("--db", "x.db", "demo", "--no-ui", "new", status=2).stderr
    assert os.listdir(folder.path) == ["notes"]


def test_can_be_made_inside_another_repository(project):
    head = project.commit({"a.c": "int a;\n"})
    project.sooner("demo", "--no-ui", "deep/er")
    assert (project.path / "deep/er/.git/sooner/sooner.db").is_file()
    assert not (project.path / ".git/sooner").exists()
    assert project.git("rev-parse", "HEAD") == head


def test_keeps_what_the_user_did(demo):
    head = demo.commit({"README": "mine\n"})
    demo.write({"src/eval.c": "edited\n", "src/main.c": None})
    database = demo.path / ".git/sooner/sooner.db"
    before = database.read_bytes()
    assert demo.sooner("demo", "--no-ui", ".").stdout.startswith("Kept the demo")
    assert demo.git("rev-parse", "HEAD") == head
    assert (demo.path / "src/eval.c").read_text() == "edited\n"
    assert not (demo.path / "src/main.c").exists()
    assert database.read_bytes() == before


def test_makes_a_lost_database_again(demo):
    shutil.rmtree(demo.path / ".git/sooner")
    demo.sooner("demo", "--no-ui", ".")
    assert (demo.path / ".git/sooner/sooner.db").is_file()


def test_two_at_once_make_one_demo(folder):
    with (folder.background("demo", "--no-ui", ".", stdout=subprocess.PIPE) as one,
          folder.background("demo", "--no-ui", ".", stdout=subprocess.PIPE) as other):
        assert sorted(each.communicate()[0][:4] for each in (one, other)) == ["Kept", "Made"]
    assert one.returncode == other.returncode == 0


@pytest.mark.parametrize("damaged", ["patches/30-*", "uncommitted.patch", "recording/history*",
                                     "recording/mutants*"])
def test_damaged_data_leaves_nothing_behind(folder, damaged):
    program = shutil.copy(SOONER, folder.outside)
    share = shutil.copytree(ROOT / "share", folder.outside / "share", copy_function=shutil.copyfile)
    victim, = (share / "demo").glob(damaged)
    victim.write_bytes(victim.read_bytes()[:300])
    folder.call(program, "demo", "--no-ui", ".", status=3)
    assert not os.listdir(folder.path)


def test_releases_fail_only_their_regressions(tally):
    tags = {tally.git("rev-parse", tag): tag for tag in tally.git("tag").split()}
    failing = defaultdict(set)
    for row in history():
        if row["verdict"] == "failed" and row["commit"] in tags:
            failing[tags[row["commit"]]].add(row["test"])
    assert failing == REGRESSIONS


def test_history_has_every_kind_of_failure():
    rows, cycles, verdicts = history(), defaultdict(list), defaultdict(set)
    for row in rows:
        verdicts[row["test"], row["commit"]].add(row["verdict"])
        if row["verdict"] == "failed":
            cycles[row["test"]].append(int(row["cycle"]))
    flips = [test for (test, _), seen in verdicts.items() if len(seen) > 1]
    lasting, starts = cycles["modulo_by_zero"], {row["cycle"]: row["date"] for row in rows}
    assert lasting == list(range(lasting[0], lasting[0] + 9))
    assert flips.count("random_sum_order") >= 10
    assert 1 <= len(cycles["random_gcd"]) <= 3 and "random_gcd" in flips
    assert cycles["random_assign"] == cycles["random_reassign"] != []
    assert len(starts) == 126 > len(set(starts.values()))
    assert list(starts.values()) == sorted(starts.values())


def test_durations_differ_widely():
    seconds = [float(row["duration"]) for row in history() if row["cycle"] == "126"]
    assert len(seconds) == 56
    assert max(seconds) > 100 * min(seconds) > 0


@pytest.mark.plain_only
def test_recording_again_gives_the_same(folder):
    folder.call(sys.executable, ROOT / "build-aux" / "record-demo", folder.path)
    for fresh, shipped in zip(history(folder.path), history(), strict=True):
        assert fresh | {"duration": ""} == shipped | {"duration": ""}
    if (folder.path / "gcc-version").read_text() != (RECORDING / "gcc-version").read_text():
        pytest.skip("the verdicts agree, but this gcc may count other lines")
    assert coverage(folder.path) == coverage(RECORDING)


def mutants():
    return json.loads((RECORDING / "mutants.json").read_text())


def test_pairs_have_their_recorded_mutants(tally):
    recorded = mutants()
    for pair in ("v2.1", "v2.0..v2.1", "v2.1..v2.2"):
        statuses = [mutant["status"] for mutant in recorded[pair]]
        planted = tally.json("rank", pair)["planted"]
        assert planted["faults"] - planted["found"] == statuses.count("survived")
        assert planted["found"] + planted["uncounted"] == (
            statuses.count("killed") + statuses.count("timeout"))
        assert planted["found"] > 0


def test_an_edited_working_tree_gets_no_recorded_mutants(demo):
    demo.write({"src/eval.c": "\n" + (demo.path / "src/eval.c").read_text()})
    shutil.rmtree(demo.path / ".git/sooner")
    demo.sooner("demo", "--no-ui", ".")
    assert demo.json("rank")["planted"] is None


@pytest.mark.plain_only
@pytest.mark.parametrize("pair", ["v2.1", "v2.1..v2.2"])
def test_recorded_mutants_fail_the_same_tests_when_planted_by_hand(demo, pair):
    def failing():
        demo.call("make", "-s", "build/check")
        tests = demo.call("build/check", "--list").stdout.split()
        return {test for test in tests if demo.call("build/check", test, status=None).returncode}

    if ".." in pair:
        demo.git("checkout", "-f", pair.split("..")[1])
    failing_anyway = failing()
    ending = [mutant for mutant in mutants()[pair] if mutant["status"] in ("killed", "survived")]
    for mutant in ending[::3]:
        source = (demo.path / mutant["path"]).read_text()
        lines = source.splitlines(keepends=True)
        start = len("".join(lines[:mutant["line"] - 1])) + mutant["column"] - 1
        assert source.startswith(mutant["before"], start)
        demo.write({mutant["path"]: source[:start] + mutant["after"]
                    + source[start + len(mutant["before"]):]})
        assert sorted(failing() - failing_anyway) == mutant["killed_by"]
        demo.write({mutant["path"]: source})


def units(tally, pair):
    """{name: unit} for the program's own code, without its tests."""
    return {unit["name"]: unit for unit in tally.json("churn", pair)["units"]
            if unit["path"].startswith("src/")}


def reaching(tally, pair):
    ranked = tally.json("rank", pair, "-s", "combined")["tests"]
    return {test["id"] for test in ranked if test["c"] or test["d"]}


def first_failure(tally, pair, strategy):
    order = tally.ids(pair, "-s", strategy)
    return min(order.index(test) for test in REGRESSIONS[pair.split("..")[1]]) + 1


@pytest.mark.threads
def test_large_change(tally):
    assert len(units(tally, "v1.0..v1.1")) >= 25


def test_rename_only(tally):
    renamed = units(tally, "v1.2..v1.3").values()
    assert len(renamed) >= 15
    assert all(unit["status"] == "changed" and unit["diversity"] < 0.05 for unit in renamed)


def test_one_line_change(tally):
    assert tally.git("diff", "--numstat", "v1.3", "v1.4", "src") == "1\t1\tsrc/functions.c"
    assert list(units(tally, "v1.3..v1.4")) == ["is_prime"]
    assert reaching(tally, "v1.3..v1.4") == REGRESSIONS["v1.4"]


def test_deletion(tally):
    changes = units(tally, "v1.5..v1.6")
    assert {changes[name]["status"] for name in ("has_settled", "whole_power")} == {"deleted"}
    assert "added" not in {unit["status"] for unit in changes.values()}
    assert reaching(tally, "v1.5..v1.6") > REGRESSIONS["v1.6"]


def test_change_that_no_test_covers(tally):
    assert {"units_list", "converse"} <= set(units(tally, "v1.7..v1.8"))
    assert not reaching(tally, "v1.7..v1.8")


def test_table_that_coverage_cannot_see(tally):
    assert [unit["path"] for unit in units(tally, "v1.8..v1.9").values()] == ["src/units.c"]
    assert not reaching(tally, "v1.8..v1.9")


def test_kernel_tells_the_loop_condition_from_the_rename(tally):
    assert first_failure(tally, "v2.0..v2.1", "combined-tk") <= 3
    assert first_failure(tally, "v2.0..v2.1", "combined") > 30


def test_coverage_is_carried_to_the_newest_releases(tally):
    assert reaching(tally, "v2.2..v2.3") >= REGRESSIONS["v2.3"]


@pytest.mark.threads
def test_strategies_differ_on_the_first_screen(tally):
    strategies = ["total", "additional", "churn", "unchanged", "combined", "blend", "fastest"]
    assert len({tuple(tally.ids("-s", name)[:5]) for name in strategies}) == len(strategies)
    statuses = {unit["status"] for unit in tally.json("churn")["units"]}
    assert statuses >= {"changed", "added"}
