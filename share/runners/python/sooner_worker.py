"""What pytest and unittest share as workers of sooner: they list their tests, then run those that
they are sent. src/runner/worker.c describes the messages.
"""
from __future__ import annotations

import functools
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Callable, Generic, Iterator, NamedTuple, TypeVar

from sooner_checkout import refuse_work_tree_code
from sooner_meter import Usage, measure_runner

Test = TypeVar("Test")

OUTPUT_LIMIT = 1 << 20
# src/runner/pytest.c knows these two replacements.
CHANGING_PARTS = {
    "<uuid>": r"(?i)(?<![\da-f])[\da-f]{8}(-?)[\da-f]{4}\1[1467][\da-f]{3}\1[89ab][\da-f]{3}\1"
              r"[\da-f]{12}(?![\da-f])",
    "<address>": r"(?<=at )0x[\da-f]{6,}|0x[57][\da-f]{11}(?![\da-f])",
}


class Listed(NamedTuple):
    node_id: str
    file: str


class Outcome(NamedTuple):
    verdict: str
    seconds: float
    output: str
    ends_run: bool = False  # as with -x


def encode(text: str) -> bytes:
    return text.replace("\0", "?").encode(errors="replace")


@functools.lru_cache(maxsize=1)
def source_of(file: str) -> str:
    return Path(file).read_text("latin-1").lower().replace("-", "") if os.path.isfile(file) else ""


def stable_name(test: Listed) -> str:
    """A UUID or address that stands in the test's file is the same at each start, and stays."""
    def replace(word: str, part: re.Match[str]) -> str:
        return part[0] if part[0].lower().replace("-", "") in source_of(test.file) else word

    function, bracket, parameters = encode(test.node_id).decode().partition("[")
    for word, pattern in CHANGING_PARTS.items() if parameters else ():
        parameters = re.sub(pattern, functools.partial(replace, word), parameters)
    return function + bracket + parameters


def unique_names(tests: list[Listed]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in map(stable_name, tests):
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}[{seen[name]}]"


def align(names: list[str], first_names: list[str]) -> list[str]:
    """Gives a test whose parameters differ from the first start's the name that it had there."""
    own, first = set(names), set(first_names)
    spare: dict[str, list[str]] = {}
    for name in reversed(first_names):
        if name not in own:
            spare.setdefault(name.partition("[")[0], []).append(name)
    return [name if name in first else (spare.get(name.partition("[")[0]) or [name]).pop()
            for name in names]


class Worker(Generic[Test]):
    def __init__(self) -> None:
        # Out of the environment, so that a runner which some test starts stays an ordinary one.
        self.folder = Path(os.environ.pop("SOONER_CHANNEL"))
        if not (self.folder / "requests").exists():
            sys.exit("The command starts the tests more than once; give sooner one of the starts.")
        self.requests = open(self.folder / "requests", "rb", buffering=0)
        self.replies = open(self.folder / "replies", "wb")
        (self.folder / "requests").unlink()
        is_measured = os.environ.pop("SOONER_COVERAGE", "")
        self.meter = measure_runner(str(self.folder / "subprocesses")) if is_measured else None
        self.usage = Usage()  # of the test under way

    def reply(self, *fields: str) -> None:
        self.replies.write(b"".join(encode(field) + b"\0" for field in fields))
        self.replies.flush()

    def read_fields(self) -> Iterator[str]:
        rest = b""
        for chunk in iter(lambda: self.requests.read(65536), b""):
            *fields, rest = (rest + chunk).split(b"\0")
            yield from map(os.fsdecode, fields)

    def take_usage(self) -> Usage:
        """What was used since the last call. It counts for the test under way."""
        usage = self.meter.take() if self.meter else Usage()
        self.usage.add(usage)
        return usage

    def name_tests(self, listed: list[Listed]) -> list[str]:
        names, first = list(unique_names(listed)), self.folder.parent / "first-names"
        if first.exists():
            return align(names, first.read_bytes().decode().split("\0"))
        first.write_bytes("\0".join(names).encode())
        return names

    def serve(self, tests: list[Test], describe: Callable[[Test], Listed],
              run: Callable[[Test, Test | None], Outcome]) -> None:
        """run also gets the next test, to know which fixtures to keep."""
        refuse_work_tree_code()
        listed = [describe(test) for test in tests]
        names = [os.fsdecode(name.encode()) for name in self.name_tests(listed)]
        by_name, files = dict(zip(names, tests)), dict(zip(names, (test.file for test in listed)))
        if self.meter:
            self.meter.is_importing = False
            self.meter.take().write(str(self.folder))
        with self.requests, self.replies:
            self.replies.write(b"".join(os.fsencode(name) + b"\0" for name in names))
            self.reply("")
            fields = self.read_fields()
            for name, upcoming, out in zip(fields, fields, fields):
                self.usage = Usage()
                outcome = (run(by_name[name], by_name.get(upcoming)) if name in by_name else
                           Outcome("fail", 0, "This start of the runner does not have the test.\n"))
                if self.meter:
                    self.take_usage()
                    self.usage.opened |= self.meter.opened_by_import.get(files.get(name, ""), set())
                    self.usage.write(out)
                elif outcome.ends_run:
                    Path(out, "last").touch()
                self.reply(outcome.verdict, f"{outcome.seconds:.6f}", outcome.output[:OUTPUT_LIMIT])
        if self.meter:
            self.meter.finish().write(str(self.folder))
