"""tests/projects/node, set up for jest or for vitest, and the runner's own results."""
import json
import os
import subprocess
from pathlib import Path

from conformance import Native, copy_project, replace
from project import ROOT

# SOONER_TEST_NODE_MODULES tries other versions.
MODULES = Path(os.environ.get("SOONER_TEST_NODE_MODULES") or subprocess.check_output(
    [ROOT / "build-aux" / "node-modules"], text=True, timeout=60).strip())

BABEL = {"presets": ["@babel/preset-typescript"],
         "plugins": ["@babel/plugin-transform-modules-commonjs"]}
COMMANDS = {"jest": ["node_modules/.bin/jest", "--json"],
            "vitest": ["node_modules/.bin/vitest", "run", "--reporter=json"]}

ODD = r"""
let tries = 0;
RETRY
test("twice", () => {});
test("twice", () => expect(1).toBe(2));
test("it's \"odd\" $x [*] #1 \u00e9", () => {});
test("flaky", () => expect(++tries).toBe(2));
test.skip("skipped", () => {});
test.todo("to do");
test.concurrent("at once 1", async () => {});
test.concurrent("at once 2", async () => {});
describe.skip("disabled", () => { test("inner", () => {}); });
describe("hook", () => {
  beforeEach(() => expect(1).toBe(2));
  test("after a failing one", () => {});
});
"""


def config(runner, **options):
    """The file that configures the runner."""
    if runner == "jest":
        options = {"setupFilesAfterEnv": ["./test/setup.js"], **options}
        return {"jest.config.json": json.dumps(options), ".babelrc": json.dumps(BABEL)}
    options = {"globals": True, "setupFiles": ["./test/setup.js"], **options}
    return {"vitest.config.mjs": f"export default {json.dumps({'test': options})};\n"}


def create(project, runner, files=None):
    assert MODULES.is_dir(), "./bootstrap check installs jest and vitest"
    copy_project(project, "node", {"package.json": json.dumps({"devDependencies": {runner: "*"}}),
                                   **config(runner), **(files or {})})
    # A folder of its own takes the runners' caches.
    (project.path / "node_modules").mkdir()
    for package in MODULES.iterdir():
        if package.name == ".bin" or not package.name.startswith("."):
            (project.path / "node_modules" / package.name).symlink_to(package)


def create_odd(project, runner):
    is_jest = runner == "jest"
    create(project, runner, {
        "test/odd.test.js": ODD.replace("RETRY", "jest.retryTimes(1);" if is_jest else ""),
        "test/unloadable.test.js": "throw new Error('at import');\n",
        **(config(runner) if is_jest else config(runner, retry=1))})


def native(project, runner, *arguments):
    path = project.path.parent / "native.json"
    done = project.call(*COMMANDS[runner], f"--outputFile={path}", *arguments, status=None)
    verdicts = {}
    for file in json.loads(path.read_text())["testResults"]:
        name = os.path.relpath(file["name"], project.path.resolve())
        if not file["assertionResults"]:
            verdicts[name] = "fail"
        for case in file["assertionResults"]:
            test = f"{name}#{' > '.join([*case['ancestorTitles'], case['title']])}"
            verdicts[f"{test} (2)" if test in verdicts else test] = {
                "passed": "pass", "failed": "fail"}.get(case["status"], "skip")
    return Native(verdicts, done.returncode)


def mend(project):
    replace(project, "test/odd.test.js", "expect(1).toBe(2)", "expect(1).toBe(1)")
    project.write({"test/unloadable.test.js":
                   "test('loads', () => {});\ntest('is new', () => {});\n"})
