"""The C++ sample, and what its frameworks say when they are run by hand."""
import re
from collections import Counter
from xml.etree import ElementTree

from conformance import copy_project

LIBRARIES = {"gtest": ["-lgtest"], "catch2": ["-lCatch2WithMain"], "doctest": []}


def prepare_program(project, framework):
    copy_project(project, "cpp", {".gitignore": "build\n", "fail": ""})
    (project.path / "build").mkdir()
    project.call("c++", "--coverage", f"{framework}_cases.cpp", "-o", "build/cases",
                 *LIBRARIES[framework])


def mend(project):
    project.write({"fail": None})


def gtest_verdicts(output, prefix=""):
    """A case that began and never ended has crashed."""
    verdicts = dict.fromkeys(re.findall(r"\[ RUN      \] (\S+)", output), "fail")
    for label, verdict in (("OK", "pass"), ("SKIPPED", "skip")):
        verdicts.update(dict.fromkeys(re.findall(rf" {label} \] (\S+) \(", output), verdict))
    return {prefix + name: verdict for name, verdict in verdicts.items()}


def xml_verdicts(output, result, attribute):
    """The report of Catch2 or doctest, which a crash may cut short."""
    parser = ElementTree.XMLPullParser(["start"])
    parser.feed(output)
    verdicts, seen, name = {}, Counter(), None
    for _, element in parser.read_events():
        if element.tag == "TestCase" and element.get("skipped") != "true":
            name = element.get("name")
            seen[name] += 1
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            verdicts[name] = "fail"
        elif element.tag == result and element.get(attribute) == "true":
            verdicts[name] = "pass"
    return verdicts
