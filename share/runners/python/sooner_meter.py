"""Measures the lines that run and the data files that are opened, also in subprocesses."""
from __future__ import annotations

import atexit
import contextlib
import importlib
import marshal
import os
import sys
import time
import warnings
from types import FrameType
from typing import Any, Iterator

TOP = os.environ.get("SOONER_TOP", "")


class Usage:
    """What some stretch of a run used."""

    def __init__(self) -> None:
        self.lines: dict[str, set[int]] = {}
        self.opened: set[str] = set()

    def add(self, other: Usage) -> None:
        for path, lines in other.lines.items():
            self.lines.setdefault(path, set()).update(lines)
        self.opened |= other.opened

    def write(self, folder: str) -> None:
        """In the files that src/runner/python.c reads."""
        records = [f"SF:{path}\n" + "".join([f"DA:{line},1\n" for line in lines if line > 0])
                   + "end_of_record\n" for path, lines in self.lines.items()]
        for name, parts in ("coverage", records), ("opened", [f"{p}\n" for p in self.opened]):
            if parts:
                with open(os.path.join(folder, name), "wb") as file:
                    file.write(os.fsencode("".join(parts)))


class Meter:
    """Each subprocess leaves its usage in a folder when it ends, where the runner takes it."""

    def __init__(self, folder: str, is_subprocess: bool = False) -> None:
        self.folder = folder
        self.opened: set[str] = set()
        self.opened_by_import: dict[str, set[str]] = {}  # by the file of the module
        self.is_importing = not is_subprocess
        self.is_subprocess = False
        self.coverage = start_coverage(is_subprocess)
        sys.addaudithook(self.note_open)
        os.register_at_fork(after_in_child=self.become_subprocess)
        if is_subprocess:
            self.become_subprocess()

    def note_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_WRONLY:
            return
        try:
            path = os.fsdecode(arguments[0])
            if path.endswith((".py", ".pyc")):
                return
            path = os.path.abspath(path)
        except (OSError, TypeError, ValueError):  # a test may have removed the current folder
            return
        if not path.startswith(TOP + "/"):
            return
        self.opened.add(path)
        frame: FrameType | None = sys._getframe() if self.is_importing else None
        while frame:
            if frame.f_code.co_name == "<module>":
                self.opened_by_import.setdefault(frame.f_code.co_filename, set()).add(path)
            frame = frame.f_back

    def take_own(self) -> Usage:
        """coverage.py's public interface goes through SQLite, at milliseconds for each test."""
        usage = Usage()
        for path, lines in self.coverage._collector.data.copy().items():
            if lines:
                usage.lines[path] = set(lines)
                lines.clear()
        usage.opened, self.opened = self.opened, set()
        return usage

    def take(self) -> Usage:
        """What was used since the last call."""
        usage = self.take_own()
        for name in os.listdir(self.folder):
            if name.endswith(".done"):
                path, part = os.path.join(self.folder, name), Usage()
                with open(path, "rb") as file:
                    part.lines, part.opened = marshal.load(file)
                os.unlink(path)
                usage.add(part)
        return usage

    def finish(self) -> Usage:
        """What is left, with the files that no test entered."""
        usage = self.take()
        self.coverage.stop()
        for path, _ in self.coverage._inorout.find_possibly_unexecuted_files():
            usage.lines.setdefault(path, set())
        return usage

    def become_subprocess(self) -> None:
        """multiprocessing ends its processes with os._exit, which calls no exit handler."""
        if self.is_subprocess:
            return
        self.is_subprocess = True
        exit_at_once = os._exit

        def save_and_exit(status: int) -> None:
            try:
                self.save()
            finally:
                exit_at_once(status)

        atexit.register(self.save)
        setattr(os, "_exit", save_and_exit)

    def save(self) -> None:
        usage = self.take_own()
        path = os.path.join(self.folder, f"{os.getpid()}-{time.monotonic_ns()}")
        with contextlib.suppress(OSError):  # the run may be over
            with open(path, "wb") as file:
                marshal.dump((usage.lines, usage.opened), file)
            os.rename(path, path + ".done")


@contextlib.contextmanager
def environment_with(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


def start_coverage(is_subprocess: bool) -> Any:
    # The default core of Python 3.14 credits a line only to the first test that runs it.
    with environment_with("COVERAGE_CORE", "ctrace"), warnings.catch_warnings():
        if is_subprocess:
            warnings.simplefilter("ignore")  # a test may check what it prints
        coverage = importlib.import_module("coverage").Coverage(
            data_file=None, config_file=False, source=[TOP])
        coverage.start()
    return coverage


def measure_runner(folder: str) -> Meter:
    os.makedirs(folder, exist_ok=True)
    os.environ["SOONER_SUBPROCESSES"] = folder
    try:
        return Meter(folder)
    except ImportError:
        sys.exit(f"coverage.py is missing; add it: {sys.executable} -m pip install coverage")


def measure_subprocess() -> None:
    with contextlib.suppress(ImportError):  # another Python, which lacks coverage.py
        Meter(os.environ["SOONER_SUBPROCESSES"], is_subprocess=True)
