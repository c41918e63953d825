"""Planted faults in each language: which are made, and which a real test finds."""
import os
from pathlib import Path

import java
import node_projects
import pytest
from conformance import copy_project, replace
from node_projects import MODULES

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(small C)
enable_testing()
add_executable(check test_lib.c lib.c)
add_test(NAME big COMMAND check)
"""
MAIN = "int main(void) { return !big(6) || big(0); }\n"
NODE_TEST = 'const { big } = require("./lib");\nprocess.exit(+(!big(6) || big(0)));\n'


def generic(run, build=""):
    return {".sooner": f"[runner]\nlist = echo big\nrun = {run}\nbuild = {build}\n"}


# The file, its text with a place for the change, the other files, the test, and a wrong result.
# Each test checks that 6 is big and 0 is not, but not 5.
PROJECTS = {
    "python": (
        "lib.py", "def big(n):\n    return %s\n",
        {"test_lib.py": "from lib import big\ndef test_big():\n    assert big(6) and not big(0)\n",
         ".sooner": "[runner]\ncommand = /usr/bin/python3 -m pytest\n"},
        "test_lib.py::test_big", "None"),
    "c": ("lib.c", "int big(int n)\n{\n\treturn %s;\n}\n", {
        "CMakeLists.txt": CMAKE, "test_lib.c": "int big(int n);\n" + MAIN}, "big", "0"),
    "cpp": ("lib.hpp", "inline bool big(int n)\n{\n\treturn %s;\n}\n", {
        "test_lib.cpp": '#include "lib.hpp"\n' + MAIN,
        "Makefile": "check: test_lib.cpp lib.hpp\n\tc++ -o check test_lib.cpp\n",
        **generic("./check", "make")}, "big", "0"),
    "go": (
        "lib.go", "package lib\n\nfunc Big(n int) bool {\n\treturn %s\n}\n",
        {"go.mod": "module lib\n\ngo 1.19\n",
         "lib_test.go": 'package lib\nimport "testing"\n'
                        "func TestBig(t *testing.T) { if !Big(6) || Big(0) { t.Fail() } }\n"},
        "lib#TestBig", "false"),
    "rust": ("src/lib.rs", "pub fn big(n: i32) -> bool {\n    %s\n}\n\n"
             "#[test]\nfn is_big() {\n    assert!(big(6) && !big(0));\n}\n", {
                 "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\n'
                               "[lib]\ndoctest = false\n"}, "is_big", "false"),
    "java": ("Lib.java", "class Lib {\n  static boolean big(int n) {\n    return %s;\n  }\n}\n", {
        "LibTest.java": "class LibTest { public static void main(String[] words) {"
                        " assert Lib.big(6) && !Lib.big(0); } }\n",
        **generic("java -ea LibTest", "javac -J-XX:TieredStopAtLevel=1 *.java")}, "big", "false"),
    "javascript": ("lib.js", "exports.big = function (n) {\n  return %s;\n};\n", {
        "lib.test.js": NODE_TEST, **generic("node lib.test.js")}, "big", "null"),
    "typescript": (
        "lib.ts", "export function big(n: number): boolean {\n  return %s;\n}\n",
        {"lib.test.js": NODE_TEST,
         **generic("node lib.test.js", f"{MODULES}/.bin/esbuild lib.ts --format=cjs >lib.js")},
        "big", "false"),
}


@pytest.mark.plain_only
@pytest.mark.parametrize("language", PROJECTS)
def test_a_killed_fault_and_a_survivor(project, language):
    path, text, files, test, wrong = PROJECTS[language]
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.commit({path: text % "n < 0", **files}, tag="old")
    project.commit({path: text % "n > 5"})
    mutants = project.json("mutate", "old")["mutants"]
    assert {each["after"]: each["status"] for each in mutants} == {
        ">=": "survived", "6": "killed", wrong: "killed"}
    for each in mutants:
        assert [name.endswith(test) for name in each["killed_by"]] == (
            [True] if each["status"] == "killed" else [])


def create_c(project, runner):
    copy_project(project, "c", {".sooner": f"[runner]\nname = {runner}\n"})


def create_gradle(project, _):
    project.env.update(GRADLE_USER_HOME=str(project.outside / "gradle"),
                       GRADLE_OPTS=java.UNVERIFIED)
    java.start(project, "junit4", {})


RUNNERS = {
    "meson": (create_c, "shapes.c", "volume"),
    "automake": (create_c, "shapes.c", "cases/volume.case"),
    "jest": (node_projects.create, "src/shapes.ts", "test/volume.test.js#volume"),
    "vitest": (node_projects.create, "src/shapes.ts", "test/volume.test.js#volume"),
    "gradle": (create_gradle, f"core/{java.SHAPES}", "shapes.BoxTest#holds"),
}


@pytest.mark.plain_only
@pytest.mark.parametrize("runner", RUNNERS)
def test_no_cache_of_a_runner_hides_a_fault(project, runner):
    create, path, killer = RUNNERS[runner]
    create(project, runner)
    replace(project, path, "side * side * side", "1 * side * side * side")
    [mutant] = project.json("mutate", "HEAD", "--most", "1")["mutants"]
    assert (mutant["status"], mutant["killed_by"]) == ("killed", [killer])


BODY = "if (a && b) { LOG; use(a); } return a * b;"
SOURCES = {
    "a.py": ("def f(a, b):\n    if a and b:\n        log.info('%d', a + 1)\n        use(a)\n"
             "    return a * b\n", ["not (a and b)", "or", "pass", "None", "/"]),
    "a.c": ("int f(int a, int b) { %s }" % BODY.replace("LOG", 'fprintf(stderr, "%d", a + 1)'),
            ["!(a && b)", "||", "(void)0", "0", "/"]),
    "a.cpp": ("std::size_t f(int a, int b) { %s }" % BODY.replace("LOG", 'std::cerr << "a" << 1'),
              ["!(a && b)", "||", "(void)0", "{}", "/"]),
    "A.java": ("class A { Long f() { %s } }" % BODY.replace("LOG", 'log.info("a", a + 1)'),
               ["!(a && b)", "||", ";", "null", "/"]),
    "a.js": ("function f(a, b) { %s }" % BODY.replace("LOG", 'console.log("a", a + 1)'),
             ["!(a && b)", "||", "void 0", "null", "/"]),
    "a.ts": ("function f(a, b): number { %s }" % BODY.replace("LOG", 'console.log("a", a + 1)'),
             ["!(a && b)", "||", "void 0", "0", "/"]),
    "a.go": ('package a\nfunc f() *T {\nif a && b {\nlog.Printf("%d", a+1)\nuse(a)\n}\n'
             "return a * b\n}\n", ["!(a && b)", "||", "{}", "nil", "/"]),
    "a.rs": ('fn f() -> u8 { if a && b { debug!("{}", a + 1); go(a); } a * b }\n'
             "#[cfg(test)]\nmod tests {\nfn helper() -> u8 { 1 + 2 }\n}\n",
             ["!(a && b)", "||", "()", "0", "/"]),
    "tests/test_a.py": ("def helper():\n    return 1 + 2\n", []),
}


def test_every_operator_and_neither_logging_nor_test_code(project):
    project.commit(generic("true"), tag="old")
    project.commit({path: text for path, (text, _) in SOURCES.items()})
    mutants = project.json("mutate", "old")["mutants"]
    assert {path: [each["after"] for each in mutants if each["path"] == path]
            for path in SOURCES} == {path: made for path, (_, made) in SOURCES.items()}
