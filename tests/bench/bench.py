"""Prints sooner's speed and memory as ratios to other work done in the same run. See README."""
import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from statistics import median

import workloads
from terminal import Terminal

Timer = Callable[[], float]


def call(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds and peak megabytes. The output goes to a pipe: grep stops early on /dev/null."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        # Through time(1), since a child of this process would count our memory as its own.
        subprocess.run(["time", "-f", "%M", "-o", usage.name, *command], cwd=folder,
                       env=workloads.ENV, capture_output=True, check=True)
        return time.perf_counter() - start, int(usage.read()) / 1000


def row(work: str, figure: float, unit: str, limit: float, detail: str) -> None:
    verdict = "" if figure <= limit else "  OVER"
    print(f"{work:<34}{figure:7.2f} {unit:<16}{limit:>6g}  {detail}{verdict}", flush=True)


def compare(work: str, ours: Timer, name: str, theirs: Timer, limit: float, times: int = 7) -> None:
    """The two take turns, so that both meet the same load."""
    pairs = [(ours(), theirs()) for _ in range(times)]
    a, b = median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
    row(work, a / b, f"x {name}", limit, f"{a * 1000:.1f} ms / {b * 1000:.1f} ms")


class Project:
    def __init__(self, sooner: str, folder: Path, scale: int) -> None:
        self.sooner = sooner
        self.pair = "v0..v1"
        self.repo = workloads.repository(folder / f"repo{scale}", 200 * scale, 1000)
        self.trace = workloads.write(folder / f"trace{scale}.info",
                                     workloads.tracefile(200 * scale, 10000 * scale))
        self.data = self.repo / ".git/sooner"
        self.load()

    def load(self) -> tuple[float, float]:
        shutil.rmtree(self.data, ignore_errors=True)
        return call([self.sooner, "import", "--at", "v0", str(self.trace)], self.repo)

    def rank(self, *options: str, first: bool) -> tuple[float, float]:
        if first:
            (self.data / "cache.db").unlink(missing_ok=True)
        return call([self.sooner, "rank", self.pair, *options], self.repo)

    def grep(self) -> float:
        return call(["grep", "-c", "^DA", str(self.trace)], self.repo)[0]

    def diff(self) -> float:
        return call(["git", "diff", self.pair], self.repo)[0]

    def record_a_year(self) -> None:
        """A part of the suite at each of 365 commits, ending at the older side of the pair."""
        self.pair = "v49..v50"
        for night, texts in enumerate(workloads.nightly_parts(self.trace, 365, 0.05)):
            reports = [str(workloads.write(self.trace.with_name(name), [text]))
                       for name, text in zip(("night.info", "night.xml"), texts)]
            call([self.sooner, "import", "--at", f"v49~{364 - night}", *reports], self.repo)

    def compare_ranks(self) -> None:
        compare("rank, first time", lambda: self.rank(first=True)[0], "git diff", self.diff, 25)
        compare("rank, again", lambda: self.rank(first=False)[0], "git diff", self.diff, 5)
        for label, first in ("first time", True), ("again", False):
            compare(f"rank -s additional, {label}",
                    lambda: self.rank("-s", "additional", first=first)[0], "grep -c", self.grep,
                    5, times=3)


class Bench:
    def __init__(self, sooner: str, folder: Path) -> None:
        self.sooner, self.folder = sooner, folder

    @cached_property
    def usual(self) -> Project:
        return Project(self.sooner, self.folder, 1)

    def commands(self) -> None:
        usual = self.usual
        compare("import", lambda: usual.load()[0], "grep -c", usual.grep, 6, times=3)
        size, trace = (path.stat().st_size for path in (usual.data / "sooner.db", usual.trace))
        row("  its memory", usual.load()[1], "MB", 200, "")
        row("  its database", size / trace, "x the file", 0.2,
            f"{size / 1e6:.1f} MB / {trace / 1e6:.1f} MB")
        usual.compare_ranks()

    def nightly(self) -> None:
        project = Project(self.sooner, self.folder / "nightly", 1)
        project.record_a_year()
        print("with a year of nightly parts:")
        project.compare_ranks()

    def frames(self) -> None:
        def first_frame(command: list[str], repo: Path, text: str) -> float:
            with Terminal(command, repo) as terminal:
                return terminal.until(text.encode())

        long = workloads.repository(self.folder / "long", 20, 100000, functions=2)
        for repo, commits in (self.usual.repo, 1000), (long, 100000):
            newest_tag = f"v{commits // workloads.COMMITS_PER_TAG}"
            compare(f"first frame, {commits} commits",
                    partial(first_frame, [self.sooner], repo, newest_tag), "tig",
                    partial(first_frame, ["tig"], repo, f"Step {commits}"), 2, times=5)

    def keys(self) -> None:
        repo = self.usual.repo
        with Terminal(["tig"], repo) as tig, Terminal([self.sooner, "v0..v1"], repo) as ours:
            def step() -> float:
                return tig.send(b"\x1bOB").until_quiet(0.1)

            def alternate(*keys: bytes) -> Timer:
                return lambda: sum(map(ours.press, keys)) / len(keys)

            ours.until(b"sooner")
            tig.until(b"Step 1000")
            tig.send(b"\r").until_quiet()
            for work, setup, keys in [("weight", b"Wjj", (b"h", b"l")),
                                      ("strategy", b"Ws/churn-tk\r", (b" ", b" ")),
                                      ("budget", b"q3", (b"-", b"+"))]:
                ours.press(setup)
                compare(f"a {work} key", alternate(*keys), "tig's step", step, 2, times=15)

    def scale(self) -> None:
        usual, large = self.usual, Project(self.sooner, self.folder, 10)
        works: dict[str, Callable[[Project], tuple[float, float]]] = {
            "import": Project.load,
            "rank": lambda project: project.rank(first=True),
            "additional": lambda project: project.rank("-s", "additional", first=True),
        }
        for name, work in works.items():
            (a, a_memory), (b, b_memory) = (min(work(p) for _ in range(2)) for p in (large, usual))
            row(f"ten times the size: {name}", a / b, "x the time", 12, f"{a:.2f} s / {b:.2f} s")
            row("", a_memory / b_memory, "x the memory", 12,
                f"{a_memory:.0f} MB / {b_memory:.0f} MB")

    def dense(self) -> None:
        repo = workloads.repository(self.folder / "dense", 40, workloads.COMMITS_PER_TAG)

        def timer(tests: int) -> Timer:
            sooner = [self.sooner, "--db", str(self.folder / f"dense{tests}.db")]
            trace = workloads.write(self.folder / "dense.info",
                                    workloads.dense_tracefile(40, tests, 0.08))
            call([*sooner, "import", "--at", "v0", str(trace)], repo)
            call([*sooner, "rank", "v0..v1", "-s", "total"], repo)  # fills the cache
            return lambda: call([*sooner, "rank", "v0..v1", "-s", "additional"], repo)[0]

        compare("additional, dense, 10 x the tests", timer(20000), "the time", timer(2000), 12)

    def table(self) -> None:
        table = workloads.write(self.folder / "long.csv", workloads.history(2000, 1000))
        database, megabytes = self.folder / "long.db", table.stat().st_size / 1e6

        def load() -> tuple[float, float]:
            database.unlink(missing_ok=True)
            return call([self.sooner, "--db", str(database), "import", str(table)], self.folder)

        compare("import a history table", lambda: load()[0], "grep -c",
                lambda: call(["grep", "-c", ",1$", str(table)], self.folder)[0], 15, times=5)
        seconds, memory = min(load() for _ in range(3))
        row("  its time", seconds * 1000 / megabytes, "ms for a MB", 25,
            f"{megabytes / seconds:.0f} MB/s")
        row("  its memory", memory / megabytes, "x the file", 6,
            f"{memory:.0f} MB / {megabytes:.0f} MB")

    def replay(self) -> None:
        def timer(cycles: int, strategy: str) -> Timer:
            command = [self.sooner, "--db", f"{cycles}.db", "replay", "-s", strategy]
            return lambda: call(command, self.folder)[0]

        for cycles in 352, 1000, 8000:
            table = workloads.write(self.folder / f"{cycles}.csv", workloads.history(cycles, 70))
            call([self.sooner, "--db", f"{cycles}.db", "import", str(table)], self.folder)
        row("retecs, 352 cycles of 70 tests", timer(352, "retecs")(), "s", 0.5, "")
        listed = json.loads(subprocess.check_output([self.sooner, "strategies", "--format=json"]))
        growth = {s["name"]: min(timer(8000, s["name"])() for _ in range(2)) /
                  min(timer(1000, s["name"])() for _ in range(2)) / 8
                  for s in listed["strategies"] if s["needs"] != "coverage"}
        worst = max(growth, key=growth.__getitem__)
        row("a cycle, with 8 times as many", growth[worst], "x the time", 1.2, f"worst: {worst}")


def main() -> None:
    groups = ["commands", "nightly", "frames", "keys", "scale", "dense", "table", "replay"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sooner")
    parser.add_argument("--only", action="append", choices=groups)
    args = parser.parse_args()
    print(f"{'work':<34}{'figure':>7} {'':<16}{'limit':>6}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(os.path.abspath(args.sooner), Path(folder))
        for group in args.only or groups:
            getattr(bench, group)()


if __name__ == "__main__":
    main()
