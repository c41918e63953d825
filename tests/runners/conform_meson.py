"""meson with a GoogleTest program among its entries, beside "meson test"."""
import json
import re

from conformance import Native, copy_project
from cpp_projects import gtest_verdicts, mend  # noqa: F401

BUILD = """project('sample', 'cpp')
cases = executable('cases', 'gtest_cases.cpp', link_args: '-lgtest', build_by_default: false)
top = meson.current_source_dir()
sh = find_program('sh')
test('cases', cases, workdir: top, env: ['SHAPES=1'])
test('judged-whole', cases, workdir: top, args: '--gtest_filter=Shapes.S*', should_fail: true,
     env: ['SHAPES='], suite: 'never')
test('odd [1] a/b *', sh, args: ['-c', 'true'], suite: 'other')
test('fails', sh, args: ['-c', '[ ! -e fail ]'], workdir: top)
test('crashes', sh, args: ['-c', '[ ! -e fail ] || kill -SEGV $$'], workdir: top)
test('skipped', sh, args: ['-c', 'exit 77'])
test('known-bug', sh, args: ['-c', '[ -e fail ]'], workdir: top, should_fail: true)
add_test_setup('usual', exclude_suites: 'never', is_default: true)
"""
VERDICTS = {"OK": "pass", "EXPECTEDFAIL": "pass", "SKIP": "skip"}


def prepare(project):
    copy_project(project, "cpp", {"meson.build": BUILD, ".gitignore": "build\n", "fail": "",
                                  "needs-variable": ""})
    project.call("meson", "setup", "-Db_coverage=true", "build")


def native(project):
    done = project.call("meson", "test", "-C", "build", status=None)
    [log] = (project.path / "build/meson-logs").glob("testlog*.json")
    verdicts = {}
    for result in map(json.loads, log.read_text().splitlines()):
        name = re.sub(r".*( / |sample:)", "", result["name"])
        verdicts.update(gtest_verdicts(result["stdout"], "cases/") if name == "cases" else
                        {name: VERDICTS.get(result["result"], "fail")})
    return Native(verdicts, done.returncode)
