"""A suite for the generic runner, whose tests are shell scripts that claim their coverage."""
import json
import os
import select
import subprocess
import time
from contextlib import contextmanager

from project import SOONER, WAIT_SECONDS

SETTINGS = """[runner]
list = ls cases
run = sh run.sh
report = $SOONER_OUT/lcov.info
"""
RUN = """echo "$1" >>"$HOME/log"
covers() { printf 'SF:%s/lib.py\\nDA:%s,1\\nend_of_record\\n' "$PWD" "$(grep -n "$1" lib.py |
    cut -d: -f1)" >>"$SOONER_OUT/lcov.info"; }
hangs_once() { if [ -p "$HOME/pipe" ]; then sleep 1000 >"$HOME/pipe"; fi; }
waits() { for _ in $(seq 3000); do [ -e "$HOME/released" ] && break; sleep 0.05; done; }
. "./cases/$1"
"""
LIBRARY = "".join(f"def {name}():\n    return '{name}'\n\n\n" for name in "abcd")


def case(function, then=""):
    return f"covers \"return '{function}\"\n{then}\n"


def start(project, cases=None, tag=None):
    """Commits the tests a to d, each of which covers the function of its name."""
    scripts = {**{name: case(name) for name in "abcd"}, **(cases or {})}
    project.commit({".sooner": SETTINGS, "run.sh": RUN, "lib.py": LIBRARY,
                    **{f"cases/{name}": script for name, script in scripts.items()}}, tag)


def edit(project, *functions):
    for function in functions:
        text = (project.path / "lib.py").read_text()
        project.write({"lib.py": text.replace(f"return '{function}", f"return '{function}!")})


def started(project):
    """The tests that were started since the last call."""
    log = project.outside / "log"
    names = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return names


def reaching(project, *args):
    """The tests whose stored coverage reaches the change."""
    return sorted(test["id"] for test in project.json("rank", *args)["tests"] if test["c"])


def interrupt(project, signal, *args):
    """Signals sooner once a test hangs, and returns its messages when that test is gone."""
    pipe = project.outside / "pipe"
    os.mkfifo(pipe)
    # A blocking open would wait for a writer even after sooner has ended.
    with (open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as held_by_the_test,
          project.background(*args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as sooner):
        # With no writer a read gives b"", and with a silent one None.
        while held_by_the_test.read() is not None:
            assert sooner.poll() is None, f"no test hung:\n{sooner.stdout.read()}"
            time.sleep(0.01)
        sooner.send_signal(signal)
        output = sooner.communicate()[0]
        assert select.select([held_by_the_test], [], [], WAIT_SECONDS)[0], "the test still runs"
    pipe.unlink()
    assert sooner.returncode == 3, output
    return output


@contextmanager
def killed_afterwards(project, *args):
    """Runs sooner, which stores often, until the block ends. Its messages go to a file."""
    env = {**project.env, "SOONER_INTERVAL": "0.05"}
    with open(project.outside / "messages", "w") as messages, subprocess.Popen(
            [SOONER, *args], cwd=project.path, env=env, stdout=subprocess.DEVNULL,
            stderr=messages) as sooner:
        try:
            yield
        finally:
            sooner.kill()
            (project.outside / "released").touch()


def wait_until(holds):
    deadline = time.monotonic() + WAIT_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def timed(project):
    """The tests that have a stored result."""
    done = project.sooner("rank", "--format", "json", status=None)
    tests = json.loads(done.stdout)["tests"] if done.returncode == 0 else []
    return sorted(test["id"] for test in tests if test["seconds"] is not None)
