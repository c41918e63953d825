"""The database under concurrent use, crashes, full disks and damage."""
import contextlib
import ctypes
import gzip
import os
import random
import resource
import signal
import sqlite3
import sys
import time

import pytest
from project import ROOT, junit, lcov

BATCH = 300
FIXTURES = ROOT / "tests/fixtures/database"
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


@pytest.fixture
def repo(project):
    project.commit({"a.c": "int a;\n"})
    project.database = project.path / ".git/sooner/sooner.db"
    return project


def batch(repo, name):
    """The command that imports the coverage and results of BATCH tests of their own."""
    tests = [f"{name}_{number}" for number in range(BATCH)]
    return ["import", repo.report(f"{name}.info", lcov(dict.fromkeys(tests, {"a.c": [1]}))),
            repo.report(f"{name}.xml", junit(dict.fromkeys(tests, 1)))]


def whole_batches(repo, **options):
    status = repo.json("status", **options)
    assert status["tests"] == sum(row["tests"] for row in status["coverage"]) \
        == status["cycles"] * BATCH
    return status["cycles"]


def change(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)


def test_eight_first_imports_land_and_readers_see_whole_ones(repo):
    commands = [batch(repo, f"shard{number}") for number in range(8)]
    with contextlib.ExitStack() as running:
        writers = [running.enter_context(repo.background(*command)) for command in commands]
        while any(writer.poll() is None for writer in writers):
            whole_batches(repo)
    assert [writer.returncode for writer in writers] == [0] * 8
    assert whole_batches(repo) == 8


def test_waiting_is_bounded(repo):
    repo.sooner(*batch(repo, "first"))
    impatient = ["--set", "database.wait=50ms"]
    with contextlib.closing(sqlite3.connect(repo.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "database.wait" in repo.sooner(*impatient, *batch(repo, "second"), status=3).stderr
        assert whole_batches(repo) == 1
        other.execute("ROLLBACK")
        other.execute("BEGIN EXCLUSIVE")
        assert "in use" in repo.sooner(*impatient, "status", status=3).stderr


@pytest.mark.parametrize("earlier", [0, 1])
@pytest.mark.parametrize("killed", [True, False])
def test_a_kill_or_a_full_disk_at_any_page_leaves_all_or_nothing(repo, killed, earlier):
    """A limit on the size of files stops the import in the journal, and then in the database."""
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    if earlier:
        repo.sooner(*batch(repo, "first"))
    command = batch(repo, "second")
    for limit in range(100, 10**6, 8192):
        done = repo.sooner(*command, status=None, preexec_fn=limit_files)
        if done.returncode == 0:
            break
        if killed:
            assert done.returncode == -signal.SIGXFSZ
        else:
            assert done.returncode == 3 and "disk" in done.stderr
        assert whole_batches(repo) == earlier
    assert limit > 50000
    assert whole_batches(repo) == earlier + 1


@pytest.mark.parametrize("seed", range(6))
def test_sigkill_at_any_moment_leaves_all_or_nothing(repo, seed):
    """The moments count from the journal's appearance, so they fall in and around the writing."""
    if seed % 2:
        repo.sooner(*batch(repo, "first"))
    command = batch(repo, "second")
    journal = repo.database.with_name("sooner.db-journal")
    with repo.background(*command) as writer:
        while not journal.exists() and writer.poll() is None:
            pass
        time.sleep(random.Random(seed).random() ** 3 * 0.01)
        writer.kill()
    assert whole_batches(repo) in (seed % 2, seed % 2 + 1)
    repo.sooner(*command)
    assert whole_batches(repo) == seed % 2 + 1


def obey_permissions():
    """Root writes to read-only files unless it gives that right up."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) == 0


@pytest.mark.parametrize("file_mode", [0o444, 0o644])
def test_a_read_only_database_can_be_ranked_from(repo, file_mode):
    repo.sooner(*batch(repo, "first"))
    repo.write({"a.c": "int a = 1;\n"})
    repo.database.chmod(file_mode)
    repo.database.parent.chmod(0o555)
    try:
        assert len(repo.json("rank", "HEAD", preexec_fn=obey_permissions)["tests"]) == BATCH
        done = repo.sooner(*batch(repo, "second"), status=3, preexec_fn=obey_permissions)
        assert "read-only" in done.stderr
        assert os.listdir(repo.database.parent) == ["sooner.db"]
    finally:
        repo.database.parent.chmod(0o755)


def overwrite_a_page(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xa5" * 4096 + content[8192:])


def replace_by_foreign(path):
    path.unlink()
    change(path, "CREATE TABLE spelling (word)")


@pytest.mark.parametrize("spoil, cause", [
    (lambda path: path.write_text("a text file\n" * 20), "not a sooner database"),
    (replace_by_foreign, "another program"),
    (lambda path: change(path, "PRAGMA user_version = 999"), "newer sooner"),
    (lambda path: os.truncate(path, 10000), "damaged"),
    (overwrite_a_page, "damaged"),
    (lambda path: change(path, "UPDATE joined SET tests = zeroblob(40)"), "damaged"),
    (lambda path: change(path, "DROP TABLE results"), "damaged")])
def test_a_wrong_database_is_refused_and_left_alone(repo, spoil, cause):
    repo.sooner(*batch(repo, "first"))
    spoil(repo.database)
    before = repo.database.read_bytes()
    assert cause in repo.sooner("status", status=3).stderr
    assert cause in repo.sooner(*batch(repo, "second"), status=3).stderr
    repo.sooner("--db", "other.db", "import", repo.database, status=3)
    assert repo.database.read_bytes() == before
    assert not (repo.path / "other.db").exists()


def test_a_name_that_means_something_to_sqlite_is_a_file(folder):
    for name in (":memory:", "file:x?mode=ro"):
        folder.sooner("--db", name, "import", folder.report("r.xml", junit({"a": 1})))
        assert (folder.path / name).exists()


def fill_sample(project, database):
    """What every file in fixtures/database was made by, with the sooner of its day."""
    project.commit({"a.c": "int f(void)\n{\n\treturn 1;\n}\n"}, tag="v1")
    coverage = lcov({"suite__wide": {"a.c": [1, 3, 4]}, "narrow": {"a.c": [1]}})
    results = '<testsuite><testcase classname="suite" name="wide" time="0.25"><failure/>' \
        '</testcase><testcase name="narrow" time="0.1234567"/></testsuite>'
    history = "cycle,test,duration,verdict\n1,narrow,1,0\n2,narrow,2,1\n"
    return project.json("--db", database, "import", project.report("h.csv", history),
                        project.report("c.info", coverage), project.report("r.xml", results))


def fill_format_2(project, database):
    """What a file of format 2 got after fill_sample: a row in each table that the format added."""
    base = project.git("rev-parse", "v1")
    commit = project.commit({
        "lib.py": "def read():\n    return open('data.txt').read()\n", "data.txt": "one",
        "test_lib.py": "import lib\ndef test_reads(): assert lib.read()\n",
        "a.c": None, "go.mod": "module m\n",
        "m_test.go": 'package m\nimport "testing"\nfunc TestWakes(t *testing.T) {}\n'}, tag="v2")
    history = f"cycle,test,verdict,commit,base\n3,narrow,0,{commit},{base}\n"
    project.sooner("--db", database, "import", project.report("base.csv", history))
    project.sooner("--db", database, "collect", "--", sys.executable, "-m", "pytest")
    project.sooner("--db", database, "run", "v1", "--", "go", "test", "-vet=off", "./...")
    project.sooner("--db", database, "mutate", "v1..v2", "--", sys.executable, "-m", "pytest")


# Tests, cycles, passes, failures, and pairs of a test and a line.
SAMPLE_COUNTS = {"format-1.db.gz": [2, 3, 2, 2, 4], "format-2.db.gz": [4, 6, 5, 2, 6]}
LATER_TESTS = {"format-1.db.gz": [], "format-2.db.gz": ["test_lib.py::test_reads", "m#TestWakes"]}


def unpack(project, name):
    return project.report("old.db", gzip.decompress((FIXTURES / name).read_bytes()))


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.glob("*.db.gz")))
def test_every_released_format_opens(project, name):
    database = unpack(project, name)
    counts = project.json("import", "--dry-run", database)["files"][0]
    assert [counts[key] for key in ("tests", "cycles", "passed", "failed", "test_line_pairs")] \
        == SAMPLE_COUNTS[name]
    assert not fill_sample(project, database)["changed"]
    ranked = project.json("--db", database, "rank", "v1", "-s", "total")["tests"]
    assert [test["id"] for test in ranked] == ["suite__wide", "narrow", *LATER_TESTS[name]]
    assert ranked[0]["seconds"] == 0.25


def rows_by_table(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
                for name, in tables}


def test_every_row_of_format_2_is_read(project):
    database, copy = unpack(project, "format-2.db.gz"), project.outside / "copy.db"
    project.sooner("--db", copy, "import", database)
    rows = rows_by_table(database)
    assert all(rows.values())
    assert rows.items() <= rows_by_table(copy).items()
