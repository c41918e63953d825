"""Every runner beside the project's own command. conformance.py says how to add one."""
import importlib
import json
from collections import Counter
from pathlib import Path

import pytest
from project import Project

MODULES = {path.stem.removeprefix("conform_"): importlib.import_module(path.stem)
           for path in sorted(Path(__file__).parent.glob("conform_*.py"))}


def parameter(name):
    is_plain_only = getattr(MODULES[name], "PLAIN_ONLY", False)
    return pytest.param(name, marks=[pytest.mark.plain_only] if is_plain_only else [])


def runner_of(name):
    return getattr(MODULES[name], "RUNNER", name)


def call(project, name, *args):
    done = project.sooner(*args, "--format", "json", *getattr(MODULES[name], "ARGUMENTS", ()),
                          status=None)
    assert done.returncode in (0, 1), done.stderr
    assert project.git("status", "--porcelain") == ""
    return json.loads(done.stdout), done.returncode


def check_run(project, name, native):
    report, status = call(project, name, "run")
    assert report["runner"] == runner_of(name)
    assert sorted((test["id"], test["verdict"]) for test in report["tests"]) == sorted(
        native.verdicts.items())
    assert (report["not_run"], report["stale"]) == (0, 0)
    assert status == (1 if native.status else 0)


def check_collect(project, name, native):
    report, status = call(project, name, "collect", "--fail-on", "failed")
    [commit] = report["commits"]
    counts = Counter(native.verdicts.values())
    assert (commit["passed"], commit["failed"], commit["skipped"]) == (
        counts["pass"], counts["fail"], counts["skip"])
    assert commit["measured"] > 0
    assert status == (1 if native.status else 0)


def test_every_runner_has_a_module(project):
    project.commit({})
    message = project.sooner("collect", "--set", "runner.name=?", status=None).stderr
    assert set(message.strip().split("one of ")[1].split(", ")) == set(map(runner_of, MODULES))


@pytest.mark.parametrize("name", map(parameter, MODULES))
def test_sooner_agrees_with_the_native_command(name, tmp_path):
    module = MODULES[name]
    project = Project(tmp_path / "project", tmp_path)
    project.git("init", "-q", "-b", "main")
    module.prepare(project)

    native = module.native(project)
    assert native.status != 0 and {"pass", "fail"} <= set(native.verdicts.values())
    if hasattr(module, "ONLY"):
        {"run": check_run, "collect": check_collect}[module.ONLY](project, name, native)
        if hasattr(module, "check_more"):
            module.check_more(project)
        return
    check_collect(project, name, native)
    check_run(project, name, native)

    module.mend(project)
    project.commit({})
    native = module.native(project)
    assert native.status == 0
    check_run(project, name, native)
