import gzip

import pytest
from project import junit, lcov

SOURCE = "int f(void)\n{\n\treturn 1;\n}\n"
TABLE = "cycle,test,duration,verdict\n"


@pytest.fixture
def repo(project):
    project.commit(dict.fromkeys(["top.c", "src/a.c", "src/x/same.c", "src/y/same.c"], SOURCE),
                   tag="v1")
    project.database = project.path / ".git/sooner/sooner.db"
    return project


def covering(repo, *paths, test="t"):
    return repo.report(f"{test}.info", lcov({test: dict.fromkeys(paths, [3])}))


def test_counts_each_file_and_repeats_change_nothing(repo):
    files = [repo.report("c.info.gz", gzip.compress(lcov(
        {"a": {"top.c": [1, 3], "src/a.c": [3]}, "b": {"top.c": [3]}}).encode())),
        repo.report("r.xml", junit({"b": 1, "a": 2}, failing=["a"]))]
    report = repo.json("import", *files)
    coverage, results = report["files"]
    assert [coverage[key] for key in ("tests", "files_hit", "covered_lines", "test_line_pairs")] \
        == [2, 2, 3, 4]
    assert (results["passed"], results["failed"]) == (1, 1)
    assert report["commit"] == repo.git("rev-parse", "HEAD")
    before = repo.database.read_bytes()
    assert "unchanged" in repo.sooner("import", *reversed(files)).stdout
    assert repo.database.read_bytes() == before
    assert repo.json("status")["tests"] == 2


@pytest.mark.parametrize("path", [
    "src/a.c", "./src/../src/a.c", "/home/ci/build/src/a.c", "D:\\work\\src\\a.c", "a.c",
    "example.org/module/v2/src/a.c", "../src/a.c", "/site-packages/x/same.c", "/ci/top.c"])
def test_paths_match_by_their_endings(repo, path):
    assert not repo.json("import", covering(repo, path))["unmatched_paths"]
    assert repo.json("status")["coverage"][0]["files"] == 1


def test_paths_that_match_none_or_several_are_reported(repo):
    strangers = ["/ci/vendor/top.c", "/usr/include/top.c", "/other/a.c", "rc/a.c"]
    report = repo.json("import", covering(repo, "/ci/src/a.c", "same.c", *strangers))
    assert report["unmatched_paths"] == strangers
    assert report["ambiguous_paths"] == ["same.c"]


def test_a_map_leads_to_the_file(repo):
    file = covering(repo, "/build/gen/same.c")
    message = repo.sooner("import", file, status=3).stderr
    assert "/build/gen/same.c" in message and "src/x/same.c" in message and "--map" in message
    repo.sooner("import", file, "--map", "/build/g=src/y", status=3)
    repo.sooner("--set", "import.map=/build=no", "import", file, "--map", "/build/gen/=src/y")


@pytest.mark.parametrize("content, options, cause", [
    ("hello\n", [], "unknown format"),
    ("<testsuite><testcase name='a'>", [], "bad"),
    ("TN:\nSF:top.c\nDA:1,1\nend_of_record\n", [], "--test"),
    ("TN:t\nSF:top.c\n\0\0DA:1,1\nend_of_record\n", [], "line 3: the line holds NUL"),
    (junit({"b": 1}), ["--at", "nowhere"], "nowhere")])
def test_bad_input_leaves_the_database_alone(repo, content, options, cause):
    good = covering(repo, "top.c")
    command = ["import", *options, good, repo.report("bad", content)]
    assert cause in repo.sooner(*command, status=3).stderr
    assert not repo.database.parent.exists()
    repo.sooner("import", covering(repo, "top.c", test="other"))
    before = repo.database.read_bytes()
    repo.sooner(*command, status=3)
    assert repo.database.read_bytes() == before


@pytest.mark.parametrize("options", [
    ["--date", "soon"], ["--map", "a"], ["--cycle-per", "day"], ["--test", ""],
    ["--cycle-per", "file", "--cycle", "x"]])
def test_wrong_usage(repo, options):
    assert options[0] in repo.sooner("import", *options, covering(repo, "top.c"), status=2).stderr


def test_a_dry_run_needs_no_repository(folder):
    file = folder.report("c.info", lcov({"": {"a.c": [1, 2]}}))
    report = folder.json("--db", "x.db", "import", "--dry-run", file)
    assert report["files"][0]["covered_lines"] == 2
    assert not list(folder.path.iterdir())


def test_tests_are_named_by_option_or_by_file(repo):
    nameless = lcov({"": {"top.c": [3]}})
    (repo.outside / "each").mkdir()
    repo.report("each/first.info", nameless)
    repo.report("each/a.T#m.info.gz", gzip.compress(nameless.encode()))
    repo.report("each/ignored.info", lcov({"own": {"top.c": [3]}}))
    repo.report("each/notes.txt", "hello")
    assert "notes.txt" in repo.sooner("import", repo.outside / "each").stderr
    repo.sooner("import", "--test", "given", repo.report("one.info", nameless),
                repo.report("r.xml", junit({"other": 1})))
    assert repo.json("status")["only_in_coverage"] == ["a.T#m", "first", "own", "given"]


def test_edited_files_get_a_warning(repo):
    repo.write({"top.c": "\n" + SOURCE})
    assert "top.c differs from HEAD" in repo.sooner("import", covering(repo, "top.c")).stderr
    assert not repo.sooner("import", covering(repo, "src/a.c")).stderr


def test_a_time_that_is_no_number_gets_a_warning(repo):
    done = repo.sooner("import", repo.report("r.xml", junit({"a": "250ms", "b": "", "c": "n/a"})))
    assert done.stderr.count("time=") == 1 and 'time="250ms"' in done.stderr


def test_a_table_joins_the_runners_names(repo):
    repo.sooner("import", "--test", "tests/a.py::T::t", covering(repo, "top.c", test=""))
    repo.sooner("import", repo.report("h.csv", TABLE + "1,tests.a.T.t,4,0\n1,tests.a.idle,1,0\n"),
                "--at", "HEAD")
    ranked = repo.json("rank", "HEAD", "-s", "total")["tests"]
    assert [(test["id"], test["seconds"]) for test in ranked] == [
        ("tests/a.py::T::t", 4), ("tests/a.py::idle", 1)]


def test_a_grown_table_adds_only_its_new_cycles(repo):
    rows = TABLE + "9,a,1,0\n10,a,1,1\n"
    assert repo.json("import", repo.report("h.csv", rows))["new_cycles"] == 2
    report = repo.json("import", repo.report("h.csv", rows + "10,b,1,0\n11,a,1,0\n"))
    assert (report["new_cycles"], report["extended_cycles"]) == (1, 1)
    status = repo.json("status")
    assert (status["first_cycle"]["name"], status["cycles"]) == ("9", 3)
    assert status["last_cycle"] == {"name": "11", "commit": None, "date": None, "tests": 1}


def test_a_table_gives_commits_and_takes_other_columns(repo):
    head = repo.git("rev-parse", "HEAD")
    file = repo.report("h.csv", f"lap,test,verdict,commit\n1,a,pass,{head[:8]}\n")
    repo.sooner("import", "--column", "cycle=lap", file)
    assert repo.json("status")["last_cycle"]["commit"] == head


def test_shards_of_a_named_cycle_become_one_without_a_repository(folder):
    for test in "aba":
        folder.sooner("--db", "h.db", "import", "--cycle", "build 7", "--date", "2024-05-01",
                      folder.report("r.xml", junit({test: 1})))
    status = folder.json("--db", "h.db", "status")
    assert status["cycles"] == 1
    assert status["last_cycle"] == {"name": "build 7", "commit": None, "tests": 2,
                                    "date": "2024-05-01T00:00:00Z"}


@pytest.mark.parametrize("options, count, last", [
    ([], 1, "run-1"), (["--cycle-per", "folder"], 2, "10"), (["--cycle-per", "file"], 4, "10/b")])
def test_a_folder_is_one_cycle_or_several(repo, options, count, last):
    for build in ("9", "10"):
        (repo.outside / "ci" / build).mkdir(parents=True)
        for test in "ab":
            repo.report(f"ci/{build}/{test}.xml", junit({test: 1}))
    for _ in range(2):
        repo.sooner("import", *options, repo.outside / "ci")
    status = repo.json("status")
    assert (status["cycles"], status["last_cycle"]["name"]) == (count, last)


def test_databases_merge_once(repo):
    shards = [repo.outside / "a.db", repo.outside / "b.db"]
    for shard in shards:
        results = repo.report("r.xml", junit({shard.stem: 1}))
        repo.sooner("--db", shard, "import", "--cycle", "build", results,
                    covering(repo, "top.c", test=shard.stem))
        repo.sooner("--db", shard, "import", results)
    shards[1] = repo.report("b.db.gz", gzip.compress(shards[1].read_bytes()))
    file = repo.json("import", *shards)["files"][1]
    assert (file["format"], file["tests"], file["passed"], file["test_line_pairs"]) \
        == ("sooner", 1, 2, 1)
    status = repo.json("status")
    assert (status["coverage"][0]["tests"], status["cycles"]) == (2, 3)
    assert status["first_cycle"]["tests"] == 2
    before = repo.database.read_bytes()
    assert not repo.json("import", *shards)["changed"]
    assert repo.database.read_bytes() == before
    assert not repo.json("import", repo.database)["changed"]


def test_shards_merged_in_one_call_make_one_new_cycle(folder):
    for shard in "ab":
        folder.sooner("--db", f"{shard}.db", "import", "--cycle", "17",
                      folder.report(f"{shard}.xml", junit({shard: 1})))
    report = folder.json("--db", "all.db", "import", "a.db", "b.db")
    assert (report["new_cycles"], report["extended_cycles"]) == (1, 0)
