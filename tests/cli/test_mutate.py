"""sooner mutate: what it runs, what it stores, and what it leaves alone."""
import contextlib
import signal
import time
from pathlib import Path

import pytest
from project import WAIT_SECONDS, lcov

# A test is a line of the file "checks". Python keeps bytecode by size and whole seconds.
RUN = """import os, sys
open(os.environ["HOME"] + "/ran", "a").write(sys.argv[1] + "\\n")
from lib import *
assert eval(dict(line.split(" ", 1) for line in open("checks"))[sys.argv[1]])
"""
SETTINGS = "[runner]\nlist = sed 's/ .*//' checks\nrun = /usr/bin/python3 -S run.py\n"
OLD = "def big(n):\n    return False\n\n\ndef one():\n    return 1\n"
NEW = OLD.replace("False", "n > 5")
CHECKS = "above big(6)\nbelow not big(0)\nother one() == 1\n"
OUTCOMES = {(">", ">="): ("survived", []), ("5", "6"): ("killed", ["above"]),
            ("n > 5", "None"): ("killed", ["above"])}


def start(project, old=OLD, checks=CHECKS, settings=""):
    project.env.pop("PYTHONDONTWRITEBYTECODE", None)
    project.env["TMPDIR"] = str(project.outside / "tmp")
    (project.outside / "tmp").mkdir()
    project.commit({"lib.py": old, "run.py": RUN, "checks": checks,
                    ".sooner": SETTINGS + settings}, tag="v1")


@pytest.fixture
def changed(project):
    start(project)
    project.commit({"lib.py": NEW}, tag="v2")
    return project


def outcomes(report):
    return {(each["before"], each["after"]): (each["status"], each["killed_by"])
            for each in report["mutants"]}


def ran(project):
    return (project.outside / "ran").read_text().split()


def cover(project, version):
    lines = {"above": [2], "below": [2], "other": [6]}
    project.sooner("import", "--at", version, project.report(
        "lines.info", lcov({test: {"lib.py": lines[test]} for test in lines})))


def test_uncommitted_changes_are_tried_and_left_as_they_are(project):
    start(project, checks=CHECKS + "broken False\n")
    project.write({"lib.py": NEW + "import extra\n", "extra.py": ""})
    before = project.git("status", "--porcelain"), (project.path / "lib.py").stat().st_mtime_ns
    done = project.sooner("mutate", "v1")
    assert "2 killed, 1 survived" in done.stdout
    assert "lib.py:2:14  '>' became '>='" in done.stdout
    assert "1 test that failed without a planted fault: broken" in done.stderr
    assert ran(project).count("other") == 4
    assert before == (project.git("status", "--porcelain"),
                      (project.path / "lib.py").stat().st_mtime_ns)
    assert not list((project.outside / "tmp").iterdir())
    report = project.json("mutate", "v1")
    assert (outcomes(report), report["tried"]) == (OUTCOMES, 0)
    project.write({"extra.py": "import os\n"})
    assert project.json("mutate", "v1", "--most", "1")["tried"] == 1


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_only_reaching_tests_run_and_no_ranking_changes(changed, version):
    cover(changed, version)
    before = changed.json("rank", "v1..v2")["tests"]
    assert outcomes(changed.json("mutate", "v1..v2")) == OUTCOMES
    assert set(ran(changed)) == {"above", "below"}
    assert changed.json("rank", "v1..v2")["tests"] == before


def test_a_fault_that_no_test_runs_needs_no_run(changed):
    changed.commit({"lib.py": NEW + "\n\ndef unused():\n    return 7\n"}, tag="v3")
    cover(changed, "v3")
    mutants = changed.json("mutate", "v2..v3")["mutants"]
    assert [(each["after"], each["status"], each["reached"]) for each in mutants] == [
        ("8", "survived", False)]
    assert not (changed.outside / "ran").exists()


def test_a_sample_is_spread_and_grows(project):
    start(project)
    project.commit({"lib.py": NEW.replace("n > 5", "n + 1 + 2 - 3 > 5").replace(
        "return 1", "return int(1)")})
    first = project.json("mutate", "v1", "--most", "2")
    assert [each["line"] for each in first["mutants"]] == [2, 6]
    second = project.json("mutate", "v1", "--most", "3")
    assert second["tried"] == 1
    assert set(outcomes(first)) < set(outcomes(second))


def test_one_that_does_not_build_is_invalid(project):
    start(project, settings="build = ! grep -q None lib.py\n")
    project.commit({"lib.py": NEW})
    assert outcomes(project.json("mutate", "v1")) == {**OUTCOMES,
                                                      ("n > 5", "None"): ("invalid", [])}


@pytest.mark.threads
@pytest.mark.parametrize("body", ["time.sleep(600)", "kept.append(b'x' * 2**24)"])
def test_one_without_end_is_stopped(project, body):
    old = f"import time\nkept = []\n\n\ndef wait():\n    go = 0\n    while go:\n        {body}\n"
    start(project, old, "waits not wait()\n")
    project.commit({"lib.py": old.replace("go = 0", "go = False")})
    assert [each["status"] for each in project.json("mutate", "v1")["mutants"]] == ["timeout"]


def slow_with_a_fault(project):
    """With the only mutant, the test notes its process and hangs."""
    hang = "(open(os.environ['HOME'] + '/id', 'w', 1).write(f'{os.getpid()}\\n'), time.sleep(600))"
    start(project, "import time\nLIMIT = 0\n", f"waits not LIMIT or {hang}\n")
    project.commit({"lib.py": "import time\nLIMIT = False\n"})


def test_a_budget_ends_the_work(project):
    slow_with_a_fault(project)
    report = project.json("mutate", "v1", "--budget", "1s")
    assert (report["mutants"], report["left"]) == ([], 1)
    assert "takes a time" in project.sooner("mutate", "--budget", "5tests", status=2).stderr


def test_an_interruption_leaves_no_process_and_no_verdict(project):
    slow_with_a_fault(project)
    noted, deadline = project.outside / "id", time.monotonic() + WAIT_SECONDS
    with project.background("mutate", "v1") as process:
        while not (noted.exists() and noted.read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(WAIT_SECONDS) == 3
    # An orphan that has ended stays in /proc until it is reaped, but has no command line.
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        assert not Path(f"/proc/{int(noted.read_text())}/cmdline").read_bytes()
    assert not list((project.outside / "tmp").iterdir())
    assert project.json("mutate", "v1", "--budget", "1ms")["left"] == 1


def test_they_are_merged_and_pruned(changed):
    cover(changed, "v1")
    other = changed.outside / "other.db"
    changed.sooner("--db", other, "mutate", "v1..v2")
    changed.sooner("import", other)
    report = changed.json("mutate", "v1..v2")
    assert (outcomes(report), report["tried"]) == (OUTCOMES, 0)
    changed.sooner("prune", "--keep-coverage", "0", "--yes")
    assert changed.json("mutate", "v1..v2", "--most", "1")["tried"] == 1


def test_a_suite_that_fails_anyway_is_refused(project):
    start(project, checks="broken False\n")
    project.commit({"lib.py": NEW})
    assert "no test passes" in project.sooner("mutate", "v1", status=3).stderr


def test_eval_scores_by_the_planted_faults_that_are_found(project):
    start(project, checks="other one() == 1\nbelow not big(0)\nabove big(6)\n")
    project.commit({"lib.py": NEW}, tag="v2")
    project.commit({"notes.txt": ""}, tag="v3")
    cover(project, "v1")
    project.sooner("mutate", "v1..v2")
    place = project.ids("v1..v2", "-s", "unchanged").index("above") + 1
    report = project.json("eval", "--all", "--mutants", "-s", "unchanged")
    assert [(pair["to_name"], pair["faults"]) for pair in report["pairs"]] == [("v2", 2)]
    assert report["strategies"][0]["apfd"] == pytest.approx(1 - place / 3 + 1 / 6)
    assert [pair["reason"] for pair in report["unscored"]] == ["no faults were planted"]
    assert project.json("eval", "v1..v2", "-s", "unchanged")["strategies"][0]["apfd"] is None
