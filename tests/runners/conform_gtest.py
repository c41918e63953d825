"""A GoogleTest program, beside running it by hand."""
from conformance import Native
from cpp_projects import mend, prepare_program, gtest_verdicts  # noqa: F401

PLAIN_ONLY = True
ARGUMENTS = ["--", "build/cases"]


def prepare(project):
    prepare_program(project, "gtest")


def native(project):
    done = project.call("build/cases", status=None)
    return Native(gtest_verdicts(done.stdout), done.returncode)
