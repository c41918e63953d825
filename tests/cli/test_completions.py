"""Presses Tab in a real bash and zsh."""
import os
import pty
import select
import shutil
import signal

import pytest
from project import ROOT, SOONER, WAIT_SECONDS

FOLDER = ROOT / "share/completions"
SHELLS = {
    "bash": (["--norc", "--noprofile", "-i"], f". '{FOLDER}/sooner'"),
    "zsh": (["-f", "-i"], f"fpath=('{FOLDER}' $fpath); autoload compinit; compinit -u -D"),
}
CASES = [
    ("expl", "explain"), ("rank --bud", "rank --budget"), ("help pru", "help prune"),
    ("eval -s total,rocket-e", "eval -s total,rocket-ema"),
    ("eval --baseline rand", "eval --baseline random"),
    ("eval --sweep kernel.la", "eval --sweep kernel.lambda="),
    ("rank --format mark", "rank --format markdown"), ("rank --format=js", "rank --format=json"),
    ("--set kernel.la", "--set kernel.lambda="), ("churn HEAD..rel", "churn HEAD..release-1"),
    ("import --at rel", "import --at release-1"), ("import repo", "import report.info"),
    ("learn --ans", "learn --answers"), ("learn --range v..rel", "learn --range v..release-1"),
    ("rank -s @repo", "rank -s @report.info"),
    ("eval -s total,@repo", "eval -s total,@report.info"),
]


def read_until(terminal, end):
    seen = b""
    while end not in seen:
        assert select.select([terminal], [], [], WAIT_SECONDS)[0], seen
        seen += os.read(terminal, 65536)
    return seen


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(project, shell):
    project.commit({"report.info": ""}, tag="release-1")
    project.git("branch", "$(touch${IFS}expanded)")
    options, setup = SHELLS[shell]
    program = shutil.which(shell)
    project.env.update(PATH=f"{os.path.dirname(SOONER)}:{project.env['PATH']}", TERM="xterm")
    pid, terminal = pty.fork()
    if pid == 0:
        os.chdir(project.path)
        os.execve(program, [shell, *options], project.env)
    try:
        os.write(terminal, f"bindkey -e; {setup}; echo read''y\n".encode())
        read_until(terminal, b"ready")
        for typed, expected in CASES:
            # Ctrl-A goes to the start of the line, so that it is printed and not run.
            os.write(terminal, f"sooner {typed}\t >../line; echo don''e\x01echo \n".encode())
            read_until(terminal, b"done\r\n")
            assert (project.outside / "line").read_text() == f"sooner {expected}\n"
    finally:
        os.close(terminal)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    assert not (project.path / "expanded").exists()
