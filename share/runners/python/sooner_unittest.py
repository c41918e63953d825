"""Makes unittest a worker of sooner. Its own loader finds the tests, and its own runner and suites
run them, so its options and fixtures work as they always do.
"""
from __future__ import annotations

import copy
import os
import sys
import time
import unittest
from types import ModuleType
from typing import Any, Iterator, NamedTuple

from sooner_meter import TOP, Usage
from sooner_worker import Listed, Outcome, Worker


class Case(NamedTuple):
    test: Any
    suites: tuple[Any, ...]  # those around it that run their tests in a way of their own


def cases_in(test: Any, suites: tuple[Any, ...] = ()) -> Iterator[Case]:
    if not isinstance(test, unittest.BaseTestSuite):
        yield Case(test, suites)
        return
    kind = type(test)
    if kind.run is not unittest.TestSuite.run or kind.__call__ is not unittest.TestSuite.__call__:
        suites = (test, *suites)
    for member in test:
        yield from cases_in(member, suites)


def stand_in(module: str) -> unittest.TestCase:
    """A test that does nothing. On reaching it, a suite tears down the class before it, and
    changes the module if that is another."""
    members = {"__module__": module, "run": lambda self, result: None}
    test: unittest.TestCase = type("StandIn", (unittest.TestCase,), members)()
    return test


class ServedSuite(unittest.TestSuite):
    def __init__(self) -> None:
        super().__init__()
        self.worker: Worker[Case] = Worker()
        self.cases: list[Case] = []
        self.homes: dict[type, list[tuple[ModuleType, str]]] = {}  # where classes were found
        self.counts: dict[str, int] = {}  # by id: how often a test was listed so far
        self.has_started = False
        self.fixture_outcome = Outcome("fail", 0, "The test's suite did not start it.\n")
        self.module_usage, self.class_usage = Usage(), Usage()

    def note_module(self, module: ModuleType) -> None:
        for name, value in list(vars(module).items()):
            if isinstance(value, type) and issubclass(value, unittest.TestCase):
                self.homes.setdefault(value, []).append((module, name))

    def describe(self, case: Case) -> Listed:
        """As pytest does, names a class after the module in which it was found."""
        test, kind = case.test, type(case.test)
        name = test.id()
        if kind.__module__ == "unittest.loader":  # stands for a module that did not load
            return Listed(test._testMethodName.replace(".", "/") + ".py", "")
        if hasattr(test, "_dt_test"):
            file, name = test._dt_test.filename or "", test._dt_test.name
        else:
            count = self.counts[name] = self.counts.get(name, -1) + 1
            homes = self.homes.get(kind, [])
            module, title = (homes[count % len(homes)] if homes else
                             (sys.modules.get(kind.__module__), kind.__name__))
            file = getattr(module, "__file__", None) or ""
            name = f"{title}::{name.replace(f'{kind.__module__}.{kind.__qualname__}.', '', 1)}"
        if not file or os.path.dirname(file) == os.path.dirname(unittest.__file__):
            return Listed(name, "")
        return Listed(f"{os.path.relpath(file, TOP)}::{name}", os.path.abspath(file))

    def leave(self, case: Case, upcoming: Case | None, result: Any) -> None:
        """Tears down what the next test does not need, so that an error there is this test's."""
        kind = type(case.test)
        if upcoming and type(upcoming.test) is kind:
            return
        stays = upcoming and type(upcoming.test).__module__ == kind.__module__
        unittest.TestSuite([stand_in(kind.__module__ if stays else __name__)]).run(result)
        self.class_usage = Usage()

    def run_case(self, case: Case, upcoming: Case | None, result: Any) -> Outcome:
        lists = (result.errors, result.failures, result.unexpectedSuccesses, result.skipped,
                 result.expectedFailures)
        sizes = [len(items) for items in lists]
        began = time.perf_counter()
        self.has_started = result.shouldStop = False
        module = type(case.test).__module__
        if getattr(result._previousTestClass, "__module__", None) != module:
            unittest.TestSuite([stand_in(module)]).run(result)
            self.module_usage = self.worker.take_usage()
        test = case.test
        for suite in case.suites:
            inner, test = test, copy.copy(suite)
            test._tests = [inner]
        (test if case.suites else unittest.TestSuite([test]))(result)
        self.worker.usage.add(self.module_usage)
        self.worker.usage.add(self.class_usage)
        ends_run, result.shouldStop = result.shouldStop, False
        self.leave(case, upcoming, result)
        errors, failures, surprises, skips, expected = (
            items[size:] for items, size in zip(lists, sizes))
        texts = [f"{failed}\n{text}" for failed, text in errors + failures]
        texts += ["The test passed, but was expected to fail.\n" for _ in surprises]
        is_skipped = expected or any(skipped is case.test or not self.has_started
                                     for skipped, _ in skips)
        outcome = Outcome("fail" if texts else "skip" if is_skipped else "pass",
                          time.perf_counter() - began, "\n".join(texts),
                          ends_run or result.shouldStop)
        if self.has_started or outcome.verdict != "pass":
            if not self.has_started:
                self.fixture_outcome = outcome
            return outcome
        # unittest tells of a fixture that fails or skips only once, and passes over its tests.
        return self.fixture_outcome._replace(seconds=0)

    def run(self, result: Any, debug: bool = False) -> Any:
        start_test = result.startTest

        def note_start(test: Any) -> None:
            self.has_started = True
            self.class_usage.add(self.worker.take_usage())
            start_test(test)

        result.startTest = note_start
        result._testRunEntered = True  # else each suite would tear everything down at its end
        self.worker.serve(self.cases, self.describe,
                          lambda case, upcoming: self.run_case(case, upcoming, result))
        result._testRunEntered = result.shouldStop = False
        return super().run(result)


def install() -> None:
    """Takes over the first unittest.main(), which "python -m unittest" calls too."""
    program, loader = unittest.TestProgram, unittest.TestLoader
    initialize, run_tests, load = program.__init__, program.runTests, loader.loadTestsFromModule

    def initialize_as_worker(self: Any, *arguments: Any, **options: Any) -> None:
        del os.environ["SOONER_UNITTEST"]
        suite = ServedSuite()

        def load_noting(loader: Any, module: ModuleType, *arguments: Any, **options: Any) -> Any:
            suite.note_module(module)
            return load(loader, module, *arguments, **options)

        def run_served() -> None:
            setattr(loader, "loadTestsFromModule", load)
            suite.cases, self.test = list(cases_in(self.test)), suite
            run_tests(self)

        setattr(program, "__init__", initialize)
        setattr(loader, "loadTestsFromModule", load_noting)
        self.runTests = run_served
        initialize(self, *arguments, **options)

    setattr(program, "__init__", initialize_as_worker)
