"""Makes pytest a worker of sooner: it lists its tests, then runs those that it is sent.

src/runner/worker.c describes the messages.
"""
from __future__ import annotations

import contextlib
import importlib
import itertools
import os
import signal
import sqlite3
import sys
from fcntl import LOCK_EX, LOCK_UN, flock
from pathlib import Path
from typing import Any, BinaryIO, Callable, Generator, Iterator, List, Tuple, TypeVar, cast

import pytest

Hook = TypeVar("Hook")
Lines = List[Tuple[int, bytes]]  # a file's id and its lines, as in coverage.py's tables

OUTPUT_LIMIT = 1 << 20

# Taken out of the environment, so that a pytest which some test starts stays an ordinary one.
CHANNEL = os.environ.pop("SOONER_CHANNEL", "")
DATA_FILE = os.environ.pop("SOONER_COVERAGE", "")
TOP = Path(os.environ.pop("SOONER_TOP", "."))
WORK_TREE = Path(os.environ.pop("SOONER_WORK_TREE", "."))
os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p " + __name__, "")


def hookimpl(**options: bool) -> Callable[[Hook], Hook]:
    """pytest's own has no types before pluggy 1.3."""
    return cast("Callable[[Hook], Hook]", pytest.hookimpl(**options))


def in_checkout(path: str) -> str:
    """The temporary checkout's counterpart of a path in the work tree, else the path itself."""
    real = Path(os.path.realpath(path))
    if TOP == WORK_TREE or TOP in real.parents or WORK_TREE not in (real, *real.parents):
        return path
    counterpart = TOP / real.relative_to(WORK_TREE)
    return str(counterpart) if counterpart.exists() else path


def refuse_work_tree_code() -> None:
    """An import hook can still lead to the work tree, whose code is not the commit's."""
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and path != __file__ and in_checkout(path) != path:
            raise pytest.UsageError(
                f"{path} was imported in place of the checkout's copy; "
                "put its folder, relative to the top, in PYTHONPATH")


class Meter:
    """Gives each test a context of its own in coverage.py's data file."""

    def __init__(self) -> None:
        # The default core of Python 3.14 credits a line only to the first test that runs it.
        os.environ["COVERAGE_CORE"] = "ctrace"
        try:
            coverage = importlib.import_module("coverage")
        except ImportError:
            sys.exit(f"coverage.py is missing; add it: {sys.executable} -m pip install coverage")
        self.coverage = coverage.Coverage(DATA_FILE, config_file=False, source=[str(TOP)])
        self.coverage.set_option("run:disable_warnings", ["no-data-collected"])
        self.context = ""
        self.parts = itertools.count()
        self.database: sqlite3.Connection | None = None
        self.lock = os.open(DATA_FILE + "-lock", os.O_RDWR | os.O_CREAT, 0o600)
        self.coverage.start()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Neither an interrupt nor sooner's reading comes in the middle of a write."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        flock(self.lock, LOCK_EX)
        try:
            yield
        finally:
            flock(self.lock, LOCK_UN)
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def switch(self, context: str) -> None:
        """Writes what ran since the last call."""
        self.context = context
        with self.writing():
            self.coverage.switch_context(context)

    def new_part(self, context: str) -> str:
        """Another context of the same test: sooner ignores what stands before the first bar."""
        return f"{next(self.parts)}|{context}"

    def tables(self) -> sqlite3.Connection:
        """coverage.py's own interface takes a query for each file, which is too slow here."""
        if not self.database:
            self.database = sqlite3.connect(DATA_FILE)
            self.database.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
        return self.database

    def lines_of(self, context: str) -> Lines:
        return self.tables().execute(
            "SELECT file_id, numbits FROM context CROSS JOIN file CROSS JOIN line_bits "
            "WHERE context = ? AND context_id = context.id AND file_id = file.id",
            [context]).fetchall()

    def add(self, context: str, lines: Lines) -> None:
        with self.writing(), self.tables() as tables:
            part = tables.execute("INSERT INTO context (context) VALUES (?)",
                                  [self.new_part(context)]).lastrowid
            tables.executemany(
                "INSERT INTO line_bits (context_id, file_id, numbits) VALUES (?, ?, ?)",
                [(part, *row) for row in lines])

    def finish(self) -> None:
        """Adds the files that no test entered."""
        if self.database:
            self.database.close()
        self.coverage.stop()
        with self.writing():
            self.coverage.save()


def read_fields(pipe: BinaryIO) -> Iterator[str]:
    rest = b""
    for chunk in iter(lambda: pipe.read(65536), b""):
        *fields, rest = (rest + chunk).split(b"\0")
        yield from (field.decode(errors="replace") for field in fields)


def encode(text: str) -> bytes:
    return text.replace("\0", "?").encode(errors="replace")


class Worker:
    def __init__(self) -> None:
        self.requests = open(os.path.join(CHANNEL, "requests"), "rb", buffering=0)
        self.replies = open(os.path.join(CHANNEL, "replies"), "wb")
        self.meter = Meter() if DATA_FILE else None
        self.reports: list[Any] = []
        self.tries: list[Any] = []  # also the reports that a plug-in holds back, to try again
        self.shared: dict[Any, Lines] = {}  # by fixture, for as long as it is set up
        self.context = ""  # of the test under way

    def reply(self, *fields: str) -> None:
        self.replies.write(b"".join(encode(field) + b"\0" for field in fields))
        self.replies.flush()

    def run(self, item: pytest.Item, upcoming: pytest.Item | None) -> None:
        self.reports, self.tries = [], []
        self.context = encode(item.nodeid).decode() + "|run"
        inherited = self.inherited_lines(item)
        if self.meter:
            self.meter.switch(self.context)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=upcoming)
        if self.meter:
            self.meter.switch("")
            for lines in inherited:
                self.meter.add(self.context, lines)
        failures = [report for report in self.reports if report.failed]
        # A subtest's report has a context, and its time is part of the test's.
        phases = [report for report in self.reports if not hasattr(report, "context")]
        skipped = any(report.skipped for report in phases)
        texts = [report.longreprtext for report in failures]
        if failures:
            texts += [f"--- {title} ---\n{text}" for title, text in self.reports[-1].sections]
        retried = any(report.outcome in ("failed", "rerun", "retried")
                      for report in self.reports + self.tries)
        self.reply("fail" if failures else "skip" if skipped else "flaky" if retried else "pass",
                   f"{sum(report.duration for report in phases):.6f}",
                   "\n".join(texts)[:OUTPUT_LIMIT])

    def inherited_lines(self, item: pytest.Item) -> list[Lines]:
        """What the item's fixtures ran when an earlier test set them up."""
        self.shared = {fixture: lines for fixture, lines in self.shared.items()
                       if lines and fixture.cached_result is not None}
        names = getattr(item, "fixturenames", ())
        return [lines for fixture, lines in self.shared.items() if fixture.argname in names]

    @hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        if not self.meter or fixturedef.scope == "function":
            yield
            return
        outer, own = self.meter.context, self.meter.new_part(self.context)
        self.meter.switch(own)
        yield
        self.meter.switch(outer)
        self.shared[fixturedef] = self.meter.lines_of(own)

    @hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        made = yield
        if not made.excinfo:
            self.tries.append(made.get_result())

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    def serve(self, session: pytest.Session) -> None:
        items = {encode(item.nodeid).decode(): item for item in session.items}
        self.reply(*items, "")
        fields = read_fields(self.requests)
        for name, upcoming, _ in zip(fields, fields, fields):
            if name in items:
                self.run(items[name], items.get(upcoming))
            else:
                self.reply("absent", "", "The test's name differs from one start to the next.\n")
        if self.meter:
            self.meter.finish()

    @hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed:
            return None  # pytest's own loop reports the errors
        refuse_work_tree_code()
        self.serve(session)
        return True


# Both at import, which comes before that of other plug-ins and of the project's code.
sys.path[:] = map(in_checkout, sys.path)
WORKER = Worker() if CHANNEL else None


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """Turns pytest-cov off: it would take the tracer, and leave its files in the project."""
    early_config.known_args_namespace.cov_source = []
    yield


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    """Takes over what xdist, --maxfail and the like would decide."""
    if WORKER:
        vars(config.option).update(numprocesses=0, dist="no", tx=[], maxfail=0,
                                   continue_on_collection_errors=False)
        config.pluginmanager.register(WORKER)
    if DATA_FILE and not any("--junit" in str(word) for word in config.invocation_params.args):
        config.option.xmlpath = None  # from addopts; collecting leaves no files
    yield
