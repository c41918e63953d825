"""sooner's own readers of counters give the lines that the compilers' tools give."""
import sqlite3

import pytest
from scripted import reaching

C = """#include <stdlib.h>
#define TWICE(x) \\
    ((x) + (x))
static int twice(int n)
{
    return TWICE(n);
}
static int classify(int n)
{
    switch (n) {
    case 1:
        return twice(n);
    case 2:
        exit(0);
    }
    for (int i = 0; i < n; i++)
        if (i % 2 && n > 4)
            n--;
    return n;
}
int main(int count, char **words)
{
    return classify(atoi(words[count - 1])) < 0;
}
"""
CPP = """#include <stdlib.h>
struct Guard {
    volatile int *count;
    ~Guard() { ++*count; }
};
template <class T> T half(T n)
{
    if (n == 2)
        throw n;
    return n / 2;
}
int main(int count, char **words)
{
    int n = atoi(words[count - 1]);
    auto rare = [](int k) {
        return k + k;
    };
    try {
        Guard guard{&count};
        n = n > 4 ? half<long>(n)
                  : half<int>(n);
        n += n ? rare(n) : 0;
    } catch (int) {
        n = 0;
    }
    return n < 0;
}
"""
MAPPING = "-fprofile-instr-generate -fcoverage-mapping"


def start(project, compiler, flags):
    source, text = ("a.cpp", CPP) if "++" in compiler else ("a.c", C)
    project.commit({source: text, ".gitignore": "out\n", ".sooner": (
        "[runner]\nlist = seq 7\nrun = out/a\nreport = gcov\n")})
    (project.path / "out").mkdir()
    project.call(compiler, *flags.split(), "-c", source, "-o", "out/a.o")
    project.call(compiler, *flags.split(), "out/a.o", "-o", "out/a")


def stored_coverage(project, name):
    path = project.outside / name
    [commit] = project.json("collect", "-j", "1", "--db", path)["commits"]
    assert commit["measured"] == 7
    with sqlite3.connect(path) as database:
        return database.execute("SELECT path, lines FROM coverage ORDER BY path").fetchall()


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0 --coverage"), ("gcc", "-O2 --coverage"), ("g++", "-O0 --coverage"),
    ("g++", "-O2 --coverage"), ("clang", MAPPING), ("clang++", MAPPING)])
def test_the_lines_are_those_of_the_compilers_tool(project, compiler, flags):
    start(project, compiler, flags)
    own = stored_coverage(project, "own.db")
    project.env.update(GCOV="gcov", LLVM_COV="llvm-cov")
    assert own and own == stored_coverage(project, "tool.db")


@pytest.mark.parametrize("flags", ["--coverage", MAPPING])
def test_clang_is_detected(project, flags):
    start(project, "clang", flags)
    project.sooner("collect")
    project.write({"a.c": C.replace("return TWICE(n)", "return TWICE(n + 1)")})
    assert reaching(project) == ["1"]
    assert not list(project.path.rglob("*.gcda")) + list(project.path.rglob("*.profraw"))


def test_missing_tools_of_llvm_are_explained(project):
    start(project, "clang", MAPPING)
    project.env.update(LLVM_COV="llvm-cov", LLVM_PROFDATA="false")
    assert "rustup component add llvm-tools" in project.sooner("collect", status=3).stderr


def test_damaged_notes_are_named(project):
    start(project, "gcc", "--coverage")
    project.write({"out/a.gcno": (project.path / "out/a.gcno").read_bytes()[:-5]})
    assert "a.gcno: the notes are damaged" in project.sooner("collect", status=3).stderr
