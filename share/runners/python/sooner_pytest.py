"""The plug-in that makes pytest a worker of sooner."""
from __future__ import annotations

import os
from typing import Any, Callable, Generator, TypeVar, cast

import pytest
from sooner_meter import TOP, Usage
from sooner_worker import Listed, Outcome, Worker

Hook = TypeVar("Hook")

os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p " + __name__, "")


def hookimpl(**options: bool) -> Callable[[Hook], Hook]:
    """pytest's own has no types before pluggy 1.3."""
    return cast("Callable[[Hook], Hook]", pytest.hookimpl(**options))


def describe(item: pytest.Item) -> Listed:
    """A node id starts at pytest's root. In a project below the top, a name starts at the top."""
    root = str(item.config.rootpath)
    is_below = str(item.config.invocation_params.dir) != TOP and root.startswith(TOP + "/")
    name = f"{root[len(TOP) + 1:]}/{item.nodeid}" if is_below else item.nodeid
    return Listed(name, str(getattr(item, "path", None) or item.fspath))


class Plugin:
    def __init__(self) -> None:
        self.worker: Worker[pytest.Item] = Worker()
        self.reports: list[Any] = []
        self.tries: list[Any] = []  # also the reports that a plug-in holds back, to try again
        self.shared: dict[Any, Usage] = {}  # by fixture, for as long as it is set up

    def run(self, item: pytest.Item, upcoming: pytest.Item | None) -> Outcome:
        self.reports, self.tries = [], []
        self.inherit_usage(item)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=upcoming)
        failures = [report for report in self.reports if report.failed]
        # A subtest's report has a context, and its time is part of the test's.
        phases = [report for report in self.reports if not hasattr(report, "context")]
        skipped = not phases or any(report.skipped for report in phases)
        texts = [report.longreprtext for report in failures]
        if failures:
            texts += [f"--- {title} ---\n{text}" for title, text in self.reports[-1].sections]
        retried = any(report.outcome in ("failed", "rerun", "retried")
                      for report in self.reports + self.tries)
        verdict = "fail" if failures else "skip" if skipped else "flaky" if retried else "pass"
        return Outcome(verdict, sum(report.duration for report in phases), "\n".join(texts),
                       bool(item.session.shouldfail or item.session.shouldstop))

    def inherit_usage(self, item: pytest.Item) -> None:
        """What the item's fixtures used when an earlier test set them up."""
        self.shared = {fixture: usage for fixture, usage in self.shared.items()
                       if fixture.cached_result is not None}
        for fixture, usage in self.shared.items():
            if fixture.argname in getattr(item, "fixturenames", ()):
                self.worker.usage.add(usage)

    @hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        if not self.worker.meter or fixturedef.scope == "function":
            yield
            return
        self.worker.take_usage()
        yield
        self.shared[fixturedef] = self.worker.take_usage()

    @hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        made = yield
        if not made.excinfo:
            self.tries.append(made.get_result())

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    @hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed:
            return None  # pytest's own loop reports the errors
        self.worker.serve(session.items, describe, self.run)
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
        if session.shouldstop:
            raise session.Interrupted(session.shouldstop)
        return True


# At import, which comes before that of other plug-ins and of the project's code.
PLUGIN = Plugin() if "SOONER_CHANNEL" in os.environ else None


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """Turns pytest-cov off: it would take the tracer, and leave its files in the project."""
    early_config.known_args_namespace.cov_source = []
    yield


def take_over(config: pytest.Config, plugin: Plugin) -> None:
    options = vars(config.option)
    for name, flag in (("collectonly", "--collect-only"), ("setuponly", "--setup-only"),
                       ("setupplan", "--setup-plan"), ("looponfail", "--looponfail")):
        if options.get(name):
            raise pytest.UsageError(f"sooner cannot run tests with {flag}")
    options.update(numprocesses=0, dist="no", tx=[], continue_on_collection_errors=False)
    if not options.get("lf") and not options.get("stepwise"):
        # Not with -o, which is an unknown option where the cache is turned off.
        config._inicache["cache_dir"] = str(plugin.worker.folder / "cache")
    if plugin.worker.meter:
        options["maxfail"] = 0
        if not any("--junit" in str(word) for word in config.invocation_params.args):
            options["xmlpath"] = None  # from addopts; collecting leaves no files
    config.pluginmanager.register(plugin)


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    if PLUGIN:
        take_over(config, PLUGIN)
    yield
