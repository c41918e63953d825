"""What the tests of the runners for the JVM share."""
import re
from pathlib import Path
from xml.etree import ElementTree

from conformance import copy_project
from project import ROOT

REPOSITORY = Path("/usr/share/maven-repo")
CONSOLE = "/usr/share/java/junit-platform-console-standalone.jar"
BUILD = f"javac -encoding UTF-8 -g -d out -cp {CONSOLE} $(find src -name '*.java')"
CONSOLE_SETTINGS = f"[runner]\nbuild = {BUILD}\nclasspath = out:{CONSOLE}\n"
# These JVMs end before the optimizing compiler or a parallel collector could pay off.
SHORT_LIVED_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# For the build tool's own JVM. That of the tests still verifies the classes that sooner changes.
UNVERIFIED = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
SHAPES = "src/main/java/shapes/Shapes.java"


def start(project, name, files):
    project.env["_JAVA_OPTIONS"] = SHORT_LIVED_JVM
    copy_project(project, name, {".gitignore": "out\ntarget\nbuild\n.gradle\n", **files})


def jupiter(name, body, annotation=""):
    return {f"src/test/java/shapes/{name}.java": (
        f"package shapes; import org.junit.jupiter.api.*;\n{annotation} class {name} {{ {body} }}")}


def break_volume(project, path):
    text = (project.path / path).read_text()
    project.write({path: text.replace("side * side * side", "side * side + side")})


def installed_version(plugin):
    jars = REPOSITORY.glob(f"org/apache/maven/plugins/maven-{plugin}-plugin/*/*.jar")
    return max((jar.parent.name for jar in jars), key=lambda name: [*map(int, name.split("."))])


def prepare_maven(project, surefire):
    """Returns the text of a pom.xml with those elements in Surefire's."""
    project.env["MAVEN_OPTS"] = UNVERIFIED
    # Maven writes to its repository, even offline.
    project.call("cp", "-rs", REPOSITORY, project.outside / "m2")
    project.write({".mvn/maven.config": f"--offline\n-Dmaven.repo.local={project.outside}/m2\n"})
    versions = {name: installed_version(name) for name in ("compiler", "resources", "surefire")}
    pom = (ROOT / "tests/projects/java/pom.xml").read_text()
    return pom.replace("{surefire}</version>", "{surefire}</version>" + surefire).format(**versions)


def reported_verdicts(paths):
    """{test: the gravest verdict of its invocations} from JUnit's XML reports."""
    verdicts = {}
    for path in paths:
        for case in ElementTree.parse(path).iter("testcase"):
            name = case.get("classname") + "#" + re.split(r"[(\[{]", case.get("name"))[0]
            tags = {child.tag for child in case}
            verdict = "fail" if tags & {"failure", "error"} else (
                "skip" if "skipped" in tags else "pass")
            verdicts[name] = max(verdict, verdicts.get(name, "skip"),
                                 key=["skip", "pass", "fail"].index)
    return verdicts
