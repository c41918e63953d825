"""Gradle with JUnit 4. The native run leaves the task of the project "app" up to date."""
from conformance import Native
from java import SHAPES, UNVERIFIED, break_volume, reported_verdicts, start
from scripted import reaching

ONLY = "collect"
PLAIN_ONLY = True


def prepare(project):
    project.env["GRADLE_USER_HOME"] = str(project.outside / "gradle")
    project.env["GRADLE_OPTS"] = UNVERIFIED
    project.write({"gradlew": "#!/bin/sh\nexit 1\n"})
    (project.path / "gradlew").chmod(0o755)
    start(project, "junit4", {"core/src/test/java/shapes/BrokenTest.java": (
        "package shapes; public class BrokenTest {\n"
        "@org.junit.Test public void fails() { org.junit.Assert.fail(); } }")})


def native(project):
    done = project.call("gradle", "--no-daemon", "test", status=None)
    return Native(reported_verdicts(project.path.glob("*/build/test-results/test/*.xml")),
                  done.returncode)


def check_more(project):
    break_volume(project, f"core/{SHAPES}")
    assert reaching(project) == ["shapes.BoxTest#holds"]
