"""What is particular to the jest and vitest runners."""
import json
import os

import node_projects
import pytest
from conformance import replace

VOLUME = "test/volume.test.js#volume"
both = pytest.mark.parametrize("runner", ["jest", "vitest"])


def verdicts(report):
    return {test["id"]: test["verdict"] for test in report["tests"]}


@both
def test_a_case_has_its_own_lines_and_data_and_is_selected_alone(project, runner):
    node_projects.create(project, runner)
    project.sooner("collect", "--at", "HEAD")

    replace(project, "src/shapes.ts", "negative side", "side below 0")
    assert {test["id"] for test in project.json("rank", "HEAD")["tests"] if test["c"]} == {
        f"test/area.test.js#area > {title}" for title in ("of 1", "of 2", "refuses")}
    assert verdicts(project.json("run", "HEAD", "--budget", "1tests")) == {
        "test/area.test.js#area > refuses": "pass"}
    arguments = project.sooner("rank", "HEAD", "--budget", "1tests", "--format", runner).stdout
    results = project.outside / "selected.json"
    project.call("xargs", *node_projects.COMMANDS[runner], f"--outputFile={results}",
                 input=arguments)
    assert json.loads(results.read_text())["numPassedTests"] == 1

    project.git("checkout", ".")
    project.write({"test/unit.txt": "mm\n"})
    assert project.ids("HEAD")[0] == "test/area.test.js#reads a file"


@pytest.mark.plain_only
@both
def test_new_cases_run_under_a_budget_and_gone_ones_get_no_verdict(project, runner):
    node_projects.create(project, runner)
    assert len(project.json("run", "HEAD")["tests"]) == 6
    replace(project, "test/volume.test.js", '"volume"', '"renamed"')
    project.commit({"test/new.test.js": "test('new', () => expect(1).toBe(2));\n"})
    ran = verdicts(project.json("run", "HEAD", "--budget", "1tests", status=1))
    assert (ran["test/new.test.js#new"], ran["test/volume.test.js#renamed"]) == ("fail", "pass")
    assert VOLUME not in ran and len(ran) <= 3


@both
def test_a_crash_fails_its_file_and_the_others_still_run(project, runner):
    node_projects.create(project, runner, {
        "test/crash.test.js": "test('dies', () => process.kill(process.pid, 'SIGKILL'));\n"})
    ran = verdicts(project.json("run", "HEAD", "--jobs", "1", status=1))
    assert ran.pop("test/crash.test.js#dies") == "fail"
    assert list(ran.values()) == ["pass"] * 6


@pytest.mark.plain_only
@both
@pytest.mark.parametrize("cause", ["afterAll", "reporter"])
def test_a_failure_outside_the_tests_fails_the_run(project, runner, cause):
    reporter = """module.exports = class {
      getLastError() { return new Error("refused"); }
      onTestRunEnd() { process.exitCode = 1; }
    };"""
    node_projects.create(project, runner, {
        "afterAll": {"test/setup.js": "globalThis.isSetUp = true; afterAll(() => { throw 1; });"},
        "reporter": {"reporter.cjs": reporter,
                     **node_projects.config(runner, reporters=["./reporter.cjs"])}}[cause])
    assert list(verdicts(project.json("run", "HEAD", status=1)).values()) == ["pass"] * 6


@pytest.mark.plain_only
@both
def test_projects_are_kept_and_coverage_thresholds_are_not(project, runner):
    if runner == "jest":
        options = {"collectCoverage": True, "coverageThreshold": {"global": {"lines": 101}},
                   "projects": [{"displayName": "bare"},
                                {"displayName": "set up", "setupFiles": ["./test/setup.js"]}]}
    else:
        options = {"coverage": {"enabled": True, "thresholds": {"lines": 101}},
                   "projects": [{"test": {"name": "bare", "globals": True}},
                                {"extends": True, "test": {"name": "set up"}}]}
    node_projects.create(project, runner, node_projects.config(runner, **options))
    ran = verdicts(project.json("run", "HEAD", status=1))
    assert ran.pop("test/area.test.js#is set up") == "fail"
    assert list(ran.values()) == ["pass"] * 5
    replace(project, "test/area.test.js", "globalThis.isSetUp", "true")
    project.sooner("run", "HEAD")


COUNTING_TRANSFORMER = """
const { createHash } = require("crypto");
const babel = require("babel-jest").default.createTransformer();
exports.getCacheKey = (text, path, { configString }) =>
  createHash("sha1").update(text + path + configString).digest("hex");
exports.process = (text, path, options) => {
  require("fs").appendFileSync(process.env.COMPILED, `${path}\\n`);
  return babel.process(text, path, options);
};
"""


@pytest.mark.plain_only
@pytest.mark.parametrize("workers", ["--runInBand", "--maxWorkers=2", "--workerThreads"])
def test_jest_keeps_its_cache_and_selects_cases_in_any_kind_of_worker(project, workers):
    # With a limit on memory, jest uses workers even for quick tests.
    limit = {} if workers == "--runInBand" else {"workerIdleMemoryLimit": "1GB"}
    node_projects.create(project, "jest", {
        "transformer.cjs": COUNTING_TRANSFORMER,
        **node_projects.config("jest", transform={r"\.[jt]s$": "./transformer.cjs"},
                               cacheDirectory=str(project.outside / "cache"), **limit)})
    compiled = project.env["COMPILED"] = str(project.outside / "compiled")
    command = ["node_modules/.bin/jest", workers]
    project.call(*command)
    os.remove(compiled)
    project.write({".sooner": "[rule]\nnever = *refuses\n"
                              f"[runner]\ncommand = {' '.join(command)}\n"})
    report = project.json("run", "HEAD")
    assert list(verdicts(report).values()) == ["pass"] * 5
    os.remove(project.path / ".sooner")
    project.sooner("collect", "--", *command)
    assert not os.path.exists(compiled)
    replace(project, "src/shapes.ts", "negative side", "side below 0")
    assert sum(bool(test["c"]) for test in project.json("rank", "HEAD")["tests"]) == 3


@pytest.mark.plain_only
@pytest.mark.parametrize("workers", ["--runInBand", "--maxWorkers=2"])
def test_jests_tests_see_no_option_of_sooners(project, workers):
    node_projects.create(project, "jest", {"test/options.test.js": (
        "test('options', () => expect(process.execArgv).toEqual([]));\n")})
    project.sooner("run", "--", "node_modules/.bin/jest", workers)


@pytest.mark.parametrize("command", ["collect", "run"])
def test_the_first_start_learns_what_loading_a_file_costs(project, command):
    node_projects.create(project, "jest", {f"test/slow{number}.test.js": (
        "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);\n"
        "test('quick', () => {});\n") for number in range(3)})
    project.sooner(command, "--", "node_modules/.bin/jest", "--runInBand")
    report = project.json("rank", "HEAD", "--budget", "100%")
    # The three files wait 1.2 s in all, outside their tests.
    assert report["selection"]["seconds"] > 1


@both
def test_a_first_collect_loads_each_file_once_and_a_failure_stays_red(project, runner):
    loads = project.outside / "loads"
    node_projects.create(project, runner, {"test/red.test.js": (
        f"require('fs').appendFileSync({json.dumps(str(loads))}, '.');\n"
        "test('red', () => expect(1).toBe(2));\n")})
    project.sooner("collect", "--fail-on", "failed", status=1)
    assert loads.read_text() == "."
    assert len(project.ids("HEAD")) == 7
    assert "#red" in project.sooner("collect", "--fail-on", "failed", status=1).stderr


SNAPSHOTS = """
test("hinted", () => expect(1).toMatchSnapshot("hint"));
test("twice", () => expect(2).toMatchSnapshot());
test("twice", () => expect(3).toMatchSnapshot());
"""


@pytest.mark.plain_only
@both
def test_leaving_cases_out_spoils_no_snapshot(project, runner):
    node_projects.create(project, runner, {"test/snap.test.js": SNAPSHOTS})
    command = [*node_projects.COMMANDS[runner], "snap", "-u"]
    project.call(*command)
    project.commit({".sooner": "[rule]\nnever = *hinted\nnever = *twice\n"
                               f"[runner]\ncommand = {' '.join(command)}\n"})
    assert verdicts(project.json("run", "HEAD")) == {"test/snap.test.js#twice (2)": "pass"}
    assert project.git("status", "--porcelain") == ""


@pytest.mark.plain_only
def test_an_empty_suite_fails_vitest_also_when_files_are_left_out(project):
    node_projects.create(project, "vitest", {"test/empty.test.js": "describe('e', () => {});\n"})
    ran = verdicts(project.json("run", "HEAD", "--set", "rule.never=*volume", status=1))
    assert ran["test/empty.test.js"] == "fail"
    project.sooner("run", "HEAD", "--set", "rule.never=*")


@pytest.mark.plain_only
def test_bail_ends_no_collection(project):
    node_projects.create(project, "vitest", {
        "test/red.test.js": "test('red', () => expect(1).toBe(2));\ntest('next', () => {});\n",
        **node_projects.config("vitest", bail=1)})
    assert "7 passed, 1 failed" in project.sooner("collect").stdout


@pytest.mark.plain_only
def test_a_case_that_fails_after_another_is_not_cleared_alone(project):
    node_projects.create(project, "jest", {"test/order.test.js": (
        "let n = 0;\ntest('first', () => { n++; });\ntest('second', () => expect(n).toBe(0));\n")})
    project.sooner("run", "HEAD", status=1)
    project.sooner("collect", "--fail-on", "failed", "--jobs", "2", status=1)
