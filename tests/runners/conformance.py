"""What a module tests/runners/conform_RUNNER.py works with.

Such a module describes a project with passing, failing, skipped, disabled, crashing, parameterised
and oddly named tests, as far as its runner has them. It defines:

    RUNNER            its row of the runner table, if that is not the rest of the module's name
    prepare(project)  writes and commits the project, and does what a user would before sooner
    native(project)   runs the project's own command, and returns a Native
    mend(project)     edits the project so that nothing fails
    ARGUMENTS         optional: what sooner gets after "run" and "collect", such as ["--", "make"]
    ONLY              optional, for a runner that is slow to start: "run" or "collect" is the one
                      command to compare, and mend is not needed
    check_more(project)  optional: further assertions after that command
    PLAIN_ONLY        optional: True gives its tests the mark plain_only
"""
import shutil
from typing import NamedTuple

from project import ROOT


class Native(NamedTuple):
    """{name as sooner has it: "pass", "fail" or "skip"}, and the exit status."""
    verdicts: dict
    status: int


def copy_project(project, name, files=None):
    """Commits tests/projects/NAME, with those files added or replaced."""
    shutil.copytree(ROOT / "tests" / "projects" / name, project.path, dirs_exist_ok=True,
                    copy_function=shutil.copy)
    for path in project.path.rglob("*"):
        path.chmod(path.stat().st_mode | 0o200)
    project.commit(files or {})


def replace(project, path, old, new):
    text = (project.path / path).read_text()
    assert old in text
    project.write({path: text.replace(old, new)})
