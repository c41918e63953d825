"""Random project lives, played against a plain model. SOONER_TEST_SEEDS=200 plays more of them.

A project has two kinds of test. Functions stand in Python files, so the source shows when one is
removed. Checks are known only to the runner, so only a full listing can show that one is gone.
"""
import json
import os
import random
import re
import shutil
from collections import Counter
from functools import cache

import pytest
from project import SOONER, lcov

SEEDS = range(int(os.environ.get("SOONER_TEST_SEEDS", 5)))
STEPS = 24
FILES = ["tests/test_a.py", "tests/test_b.py", "tests/test_c.py"]
FUNCTIONS = 4
SETTINGS = """[runner]
list = cat $HOME/listing
run = sh run.sh
report = $SOONER_OUT/lcov.info
"""
RUN = """number=${1##*[_-]}
echo "$number" >>"$HOME/log"
[ "$number" != "$FATAL_TEST" ] || { kill "-$SIGNAL" "$SOONER_PID"; exit; }
printf 'SF:lib.py\\nDA:%s,1\\nend_of_record\\n' $((number % 4 * 4 + 2)) >"$SOONER_OUT/lcov.info"
[ ! -e "broken/$number" ]
"""


def number_of(name):
    return int(re.search(r"\d+$", name)[0])


class Life:
    """Tests go by their numbers, which are never used twice."""

    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.names = {}
        self.recorded = {}  # test: the commits at which it has surely been stored
        self.seen = {}  # test: the commits at which it may have been stored
        self.listings = []  # (commit, its tests), for each full listing that was surely stored
        self.ancestors = cache(lambda commit: set(project.git("rev-list", commit).split()))
        self.branch, self.other = "main", "side"
        self.database = project.path / ".git/sooner/sooner.db"
        project.env["TMPDIR"] = str(project.outside)
        project.write({".sooner": SETTINGS, "run.sh": RUN, "lib.py": "".join(
            f"def work{i}():\n    return 0\n\n\n" for i in range(FUNCTIONS))})
        for _ in range(7):
            self.add_test()
        self.root = project.commit({})
        project.git("branch", self.other)
        self.look()
        self.random.choice([self.collect, self.import_whole, self.run])()

    def look(self):
        """Git does the merging, so the model reads the living tests from the work tree."""
        path = self.project.path
        self.head = self.project.git("rev-parse", "HEAD")
        self.living = {int(file.name) for file in path.glob("checks/*")} | {
            int(number) for file in path.glob("tests/*.py")
            for number in re.findall(r"def test_(\d+)", file.read_text())}
        self.failing = self.living & {int(file.name) for file in path.glob("broken/*")}

    def is_function(self, test):
        return "::" in self.names[test]

    def some(self, tests):
        return self.random.sample(sorted(tests), self.random.randint(1, max(1, len(tests) - 1)))

    # Edits.

    def add_test(self):
        test = len(self.names) + 1
        if self.random.random() < 0.3:
            self.names[test] = f"check-{test}"
            self.project.write({f"checks/{test}": f"{test}\n"})
            return
        file = self.random.choice(FILES)
        self.names[test] = f"{file}::test_{test}"
        path = self.project.path / file
        text = path.read_text() if path.exists() else ""
        self.project.write({file: f"{text}def test_{test}():\n    assert {test}\n\n\n"})

    def remove_test(self):
        if len(self.living) < 5:
            return self.add_test()
        test = self.random.choice(sorted(self.living))
        if not self.is_function(test):
            return self.project.write({f"checks/{test}": None})
        file = self.names[test].split("::")[0]
        text = re.sub(rf"def test_{test}\(\):\n(    .*\n)*\n*", "",
                      (self.project.path / file).read_text())
        self.project.write({file: text or None})

    def edit_code(self):
        function = f"def work{self.random.randrange(FUNCTIONS)}():\n    return "
        text = (self.project.path / "lib.py").read_text()
        self.project.write({"lib.py": text.replace(function, function + "1 + ")})

    def break_or_mend(self):
        self.edit_code()
        self.project.write({f"broken/{test}": None for test in self.failing}
                           or {f"broken/{self.random.choice(sorted(self.living))}": ""})

    def edit(self):
        self.random.choice([self.add_test, self.remove_test, self.edit_code, self.break_or_mend])()

    # History.

    def commit(self):
        self.edit()
        self.project.commit({})

    def amend(self):
        if self.head == self.root:
            return self.commit()
        if self.random.random() < 0.5:
            self.edit()
        self.project.clock += 60
        self.project.git("commit", "-qa", "--amend", "--allow-empty", "-m", "amended")
        if self.project.git("status", "--porcelain"):
            self.project.git("add", "-A")
            self.project.git("commit", "-q", "--amend", "--no-edit", "--allow-empty")

    def switch(self):
        self.branch, self.other = self.other, self.branch
        self.project.git("checkout", "-q", self.branch)
        self.look()
        self.commit()

    def merge(self, how="--no-ff"):
        self.project.call("git", "merge", how, "--no-commit", "-Xtheirs", self.other, status=None)
        self.project.commit({})

    def squash(self):
        self.merge("--squash")
        self.project.git("branch", "-f", self.other)

    def rebase(self):
        if self.project.call("git", "rebase", "-Xtheirs", self.other, status=None).returncode:
            self.project.git("rebase", "--abort")

    # Recordings.

    def record(self, tests, is_whole=False):
        for test in tests:
            self.recorded.setdefault(test, set()).add(self.head)
        self.see(tests)
        if is_whole:
            self.listings.append((self.head, self.living))

    def see(self, tests):
        for test in tests:
            self.seen.setdefault(test, set()).add(self.head)

    def execute(self, *args, fatal_test="", signal=""):
        """The status, and the tests that were started. Each listing has a new order."""
        listed = self.random.sample(sorted(self.living), len(self.living))
        self.project.report("listing", "".join(f"{self.names[test]}\n" for test in listed))
        log = self.project.report("log", "")
        self.project.env.update(FATAL_TEST=str(fatal_test), SIGNAL=signal)
        done = self.project.call("sh", "-c", 'export SOONER_PID=$$; exec "$@"', "sh", SOONER,
                                 *args, "-j", "1", status=None)
        print(" ", *args, "gave", done.returncode, log.read_text().split())
        assert signal or done.returncode in (0, 1), done.stderr
        self.see(self.living)
        return done.returncode, [int(number) for number in log.read_text().split()]

    def collect(self):
        mode = self.random.choice([[], [], ["--again"], ["--at", "HEAD"]])
        status, started = self.execute("collect", "--fail-on", "failed", *mode)
        assert status == bool(self.failing)
        self.record(self.living, is_whole=bool(started))

    def run(self):
        status, started = self.execute("run")
        assert (status, sorted(started)) == (bool(self.failing), sorted(self.living))
        self.record(started, is_whole=True)

    def run_under_budget(self):
        selected = set(map(number_of, self.project.ids("--budget", "40%")))
        status, started = self.execute("run", "--budget", "40%")
        assert status == bool(self.failing & set(started))
        assert selected & self.living <= set(started)
        self.record(started)

    def killed_run(self):
        signal = self.random.choice(["KILL", "TERM"])
        command = self.random.choice([["run"], ["collect", "--again"]])
        status, started = self.execute(*command, signal=signal,
                                       fatal_test=self.random.choice(sorted(self.living)))
        assert status != 0 or sorted(started) == sorted(self.living)
        if signal == "TERM":
            self.record(started[:-1])

    def shards(self):
        """Each part has its own copy of the database. Some are lost before the merge."""
        count = self.random.randint(2, 3)
        command = self.random.choice([["run"], ["collect", "--fail-on", "failed"]])
        parts = []
        for number in range(1, count + 1):
            part = shutil.copy(self.database, self.project.outside / f"part-{number}.db")
            parts.append((part, *self.execute("--db", part, *command, "--shard",
                                              f"{number}/{count}")))
        times = Counter(test for _, _, started in parts for test in started)
        assert set(times.values()) <= {1}
        assert set(times) >= {test for test in self.living
                              if command == ["run"] or self.head not in self.recorded.get(test, ())}
        assert any(status for _, status, _ in parts) == bool(self.failing)
        arrived = self.random.sample(parts, self.random.randint(count - 1, count))
        if self.random.random() < 0.5:
            self.database.unlink()
        self.project.sooner("import", *(part for part, _, _ in arrived))
        self.record([test for _, _, started in arrived for test in started])

    def import_tests(self, tests, *options):
        rows = "".join(f"{self.names[test]},0.01,{'fail' if test in self.failing else 'pass'}\n"
                       for test in tests)
        self.project.clock += 1
        reports = [self.project.report("results.csv", "cycle,test,duration,verdict\n" + "".join(
            f"c{self.project.clock},{row}\n" for row in rows.splitlines()))]
        if self.random.random() < 0.5:
            reports.append(self.project.report("coverage.info", lcov(
                {self.names[test]: {"lib.py": [test % FUNCTIONS * 4 + 2]} for test in tests})))
        print("  import", *options, *(report.name for report in reports), tests)
        self.project.sooner("import", "--at", "HEAD", *options, *reports)
        self.record(tests, is_whole=bool(options))

    def import_part(self):
        self.import_tests(self.some(self.living))

    def import_whole(self):
        self.import_tests(sorted(self.living), *self.random.choice([[], ["--complete"]]))

    # What must hold.

    def is_known_to_be_gone(self, test):
        if test in self.living:
            return False
        return self.is_function(test) or any(
            test not in listed and commit in self.ancestors(self.head)
            and (commit == self.head or self.seen.get(test, set()) <= self.ancestors(commit))
            for commit, listed in self.listings)

    def check_ranking(self):
        pair = self.random.choice([[], [], ["HEAD"], [self.root], [f"{self.root}..HEAD"]])
        print("  rank", *pair)
        done = self.project.sooner("rank", *pair, "--budget", "60%", "--format", "json")
        tests = json.loads(done.stdout)["tests"]
        times = Counter(number_of(test["id"]) for test in tests)
        assert set(times.values()) <= {1}
        assert self.living & set(self.recorded) <= set(times)
        assert not list(filter(self.is_known_to_be_gone, times))
        dealt = [name for part in ("1/2", "2/2")
                 for name in self.project.ids(*pair, "--budget", "60%", "--shard", part)]
        assert sorted(dealt) == sorted(test["id"] for test in tests if test["selected"])

    def step(self):
        history = [self.commit] * 4 + [self.switch] * 2 + [self.amend, self.merge, self.squash,
                                                           self.rebase]
        recordings = [self.collect, self.run, self.run_under_budget, self.killed_run, self.shards,
                      self.import_part, self.import_whole]
        action = self.random.choice(history + recordings)
        print(action.__name__)
        action()
        self.look()
        print(f"  {self.branch} at {self.head[:7]} has {sorted(self.living)}")
        self.check_ranking()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_test_vanishes_and_no_failure_is_hidden(project, seed):
    life = Life(project, seed)
    for _ in range(STEPS):
        life.step()
