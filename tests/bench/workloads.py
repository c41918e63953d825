"""Seeded repositories, coverage and CI histories to time the program on."""
import os
import random
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

FUNCTIONS, BRANCHES = 50, 5
FUNCTION_LINES = 5 + 3 * BRANCHES
SHARED_FILES, COMMITS_PER_TAG = 2, 20
ENV = {**os.environ, "LC_ALL": "C.UTF-8", "TERM": "xterm-256color", "XDG_CONFIG_HOME": os.devnull,
       "GIT_CONFIG_GLOBAL": os.devnull, "TIGRC_USER": os.devnull}


def module_path(module: int) -> str:
    return f"lib/group{module // 25}/module{module}.c"


def module_text(module: int, limits: dict[tuple[int, int], int], functions: int) -> str:
    def function(number: int) -> str:
        branches = "".join(
            f"\tif (x > {limits.get((number, b), number + b)})\n"
            f"\t\ttotal += helper_{(module + b) % 89}(x, {number});\n\tx = x / 3 + {b};\n"
            for b in range(BRANCHES))
        return (f"int work_{module}_{number}(int x)\n{{\n\tint total = {module};\n"
                f"{branches}\treturn total;\n}}\n")
    return "".join(map(function, range(functions)))


def commit_stream(modules: int, commits: int, functions: int) -> Iterator[str]:
    """For git fast-import. Each commit after the first edits one condition."""
    rng = random.Random(7)
    limits: list[dict[tuple[int, int], int]] = [{} for _ in range(modules)]
    for number in range(commits + 1):
        yield (f"commit refs/heads/main\ncommitter bench <bench@example.org> "
               f"{1300000000 + 3600 * number} +0000\ndata <<.\nStep {number}\n.\n")
        edited = rng.randrange(SHARED_FILES if number % 5 == 0 else modules)
        if number:
            limits[edited][rng.randrange(functions), rng.randrange(BRANCHES)] = 100 + number
        for module in [edited] if number else range(modules):
            text = module_text(module, limits[module], functions)
            yield f"M 644 inline {module_path(module)}\ndata {len(text)}\n{text}\n"
        if number % COMMITS_PER_TAG == 0:
            yield f"reset refs/tags/v{number // COMMITS_PER_TAG}\nfrom refs/heads/main\n"


def repository(folder: Path, modules: int, commits: int, functions: int = FUNCTIONS) -> Path:
    subprocess.run(["git", "init", "-q", "-b", "main", folder], env=ENV, check=True)
    stream = "".join(commit_stream(modules, commits, functions)).encode()
    for command, data in (["fast-import", "--quiet"], stream), (["reset", "-q", "--hard"], b""):
        subprocess.run(["git", *command], cwd=folder, input=data, env=ENV, check=True)
    return folder


def tracefile(modules: int, tests: int) -> Iterator[str]:
    """Every test enters the shared modules, and a few near one of its own."""
    def hits(function: int, taken: int) -> str:
        skipped = {2, FUNCTION_LINES, *(5 + 3 * b for b in range(taken, BRANCHES))}
        return "".join(f"DA:{function * FUNCTION_LINES + line},1\n"
                       for line in range(1, FUNCTION_LINES + 1) if line not in skipped)

    rng = random.Random(7)
    ways = [[hits(f, taken) for taken in range(BRANCHES + 1)] for f in range(FUNCTIONS)]
    for test in range(tests):
        own = rng.randrange(modules)
        near = {(own + int(rng.expovariate(1 / 5))) % modules for _ in range(8)}
        yield f"TN:case_{test}\n"
        for module in sorted(near | set(range(SHARED_FILES))):
            entered = sorted(rng.sample(range(FUNCTIONS), rng.randint(2, 16)))
            lines = "".join(rng.choice(ways[function]) for function in entered)
            yield f"SF:{module_path(module)}\n{lines}end_of_record\n"


def dense_tracefile(modules: int, tests: int, share: float) -> Iterator[str]:
    """Every test enters a random share of all functions, so a few dozen together cover them all."""
    rng = random.Random(7)
    entries = [f"DA:{function * FUNCTION_LINES + 3},1\n" for function in range(FUNCTIONS)]
    for test in range(tests):
        yield f"TN:case_{test}\n"
        for module in range(modules):
            lines = "".join(rng.sample(entries, round(share * FUNCTIONS)))
            yield f"SF:{module_path(module)}\n{lines}end_of_record\n"


def nightly_parts(trace: Path, nights: int, share: float) -> Iterator[tuple[str, str]]:
    """For each night, the coverage and the results of a random share of the tests."""
    rng = random.Random(7)
    records = trace.read_text().split("TN:")[1:]
    for _ in range(nights):
        tests = sorted(rng.sample(range(len(records)), int(share * len(records))))
        cases = "".join(f'<testcase name="case_{test}" time="{rng.lognormvariate(0, 1):.3f}">'
                        f'{"<failure/>" * (rng.random() < 0.01)}</testcase>' for test in tests)
        yield "".join(f"TN:{records[test]}" for test in tests), f"<testsuite>{cases}</testsuite>"


def history(cycles: int, tests: int) -> Iterator[str]:
    """Tests break and are mended, so that failures last for some cycles."""
    rng = random.Random(7)
    seconds = [rng.lognormvariate(0, 1) for _ in range(tests)]
    broken = [False] * tests
    yield "cycle,test,duration,verdict\n"
    for cycle in range(cycles):
        for test in range(tests):
            broken[test] = rng.random() < (0.7 if broken[test] else 0.07)
            yield f"{cycle},t{test},{seconds[test]:.3f},{int(broken[test])}\n"


def write(path: Path, pieces: Iterable[str]) -> Path:
    with open(path, "w") as file:
        file.writelines(pieces)
    return path
