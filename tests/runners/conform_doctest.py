"""A doctest program, beside running it by hand."""
from conformance import Native
from cpp_projects import mend, prepare_program, xml_verdicts  # noqa: F401

ARGUMENTS = ["--", "build/cases"]


def prepare(project):
    prepare_program(project, "doctest")


def native(project):
    done = project.call("build/cases", "--reporters=xml", status=None)
    return Native(xml_verdicts(done.stdout, "OverallResultsAsserts", "test_case_success"),
                  done.returncode)
