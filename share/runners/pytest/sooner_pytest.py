"""Makes pytest a worker of sooner: it lists its tests, then runs those that it is sent.

src/runner/worker.c describes the messages.
"""
from __future__ import annotations

import importlib
import os
import signal
import sys
from pathlib import Path
from typing import Any, BinaryIO, Callable, Generator, Iterator, TypeVar, cast

import pytest

Hook = TypeVar("Hook")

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
        self.coverage.start()

    def switch(self, context: str) -> None:
        """Writes what ran since the last call: all of it, even if an interrupt comes."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self.coverage.switch_context(context)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def finish(self) -> None:
        """Adds the files that no test entered."""
        self.coverage.stop()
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

    def reply(self, *fields: str) -> None:
        self.replies.write(b"".join(encode(field) + b"\0" for field in fields))
        self.replies.flush()

    def run(self, item: pytest.Item, upcoming: pytest.Item | None) -> None:
        self.reports = []
        if self.meter:
            self.meter.switch(encode(item.nodeid).decode() + "|run")
        item.ihook.pytest_runtest_protocol(item=item, nextitem=upcoming)
        if self.meter:
            self.meter.switch("")
        failures = [report for report in self.reports if report.failed]
        skipped = any(report.skipped for report in self.reports)
        texts = [report.longreprtext for report in failures]
        if failures:
            texts += [f"--- {title} ---\n{text}" for title, text in self.reports[-1].sections]
        self.reply("fail" if failures else "skip" if skipped else "pass",
                   f"{sum(report.duration for report in self.reports):.6f}",
                   "\n".join(texts)[:OUTPUT_LIMIT])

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
        if session.testsfailed and not session.config.option.continue_on_collection_errors:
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
    """Takes over what xdist and --maxfail would decide."""
    if WORKER:
        vars(config.option).update(numprocesses=0, dist="no", tx=[], maxfail=0)
        config.pluginmanager.register(WORKER)
    yield
