"""What the JVM's rows of the conformance suite leave open. Each test checks much, to save JVMs."""
import json
import re
import shutil

from java import CONSOLE_SETTINGS, SHAPES, break_volume, jupiter, prepare_maven, start
from scripted import reaching


def run(project, *args, status):
    """Returns {test: verdict} in the order of the run, and what was printed."""
    done = project.sooner("run", "--format", "json", *args, status=status)
    return {test["id"].removeprefix("shapes."): "flaky" if test["flaky"] else test["verdict"]
            for test in json.loads(done.stdout)["tests"]}, done.stderr


def test_console_with_a_subcommand_a_crash_and_shared_set_up(project):
    start(project, "java", {
        ".sooner": CONSOLE_SETTINGS,
        **jupiter("CrashTest", "@Test void exits() { System.exit(0); }"),
        **jupiter("SharedTest", (
            "static int starts;\n"
            "@BeforeAll static void prepare() { starts += Shapes.area(1); }\n"
            "@Test void one() { Assertions.assertEquals(1, starts); }\n"
            "@Test void two() { Assertions.assertEquals(1, starts); }\n"))})
    # Debian's launcher, made to take its arguments as that of JUnit 6 does.
    project.report("java", f'#!/bin/sh\n[ "$2" = execute ] && exec {shutil.which("java")} "$1" "$3"'
                   ).chmod(0o755)
    project.env["PATH"] = f"{project.outside}:{project.env['PATH']}"
    [commit] = project.json("collect")["commits"]
    assert [commit[key] for key in ("passed", "failed", "skipped", "unknown")] == [4, 1, 1, 1]

    original = (project.path / SHAPES).read_text()
    project.write({SHAPES: original.replace("return side * side;", "return side;")})
    assert reaching(project) == [
        "shapes.ShapesTest#area", "shapes.SharedTest#one", "shapes.SharedTest#two"]

    project.write({SHAPES: original})
    break_volume(project, SHAPES)
    assert reaching(project) == ["shapes.ShapesTest#volume"]
    verdicts, output = run(project, "-s", "churn", "--fail-fast", status=1)
    assert verdicts == {"ShapesTest#volume": "fail"}
    assert re.findall(r" at (\S+)\(", output) == ["shapes.ShapesTest.volume"]


def test_maven_with_modules_of_junit4_reruns_and_a_failure_after_the_tests(project):
    def coordinates(name):
        return f"<groupId>org.example</groupId><artifactId>{name}</artifactId><version>1</version>"

    def module(name, rest=""):
        return (f"<project><modelVersion>4.0.0</modelVersion><parent>{coordinates('shapes')}"
                f"</parent><artifactId>{name}</artifactId>{rest}</project>")

    pom = prepare_maven(project, """
        <configuration>
          <rerunFailingTestsCount>1</rerunFailingTestsCount>
          <excludes><exclude>**/Excluded*</exclude></excludes><argLine>-Dvolume=27</argLine>
          <excludedGroups>java.io.Serializable</excludedGroups>
          <systemPropertyVariables><side>3</side></systemPropertyVariables>
        </configuration>""")
    for old, new in {"org.junit.jupiter": "junit", "junit-jupiter-engine": "junit", "debian": "4.x",
                     "<build>": "<packaging>pom</packaging><modules><module>core</module>"
                                "<module>app</module></modules><build>"}.items():
        pom = pom.replace(old, new)
    start(project, "junit4", {
        "pom.xml": pom, "core/pom.xml": module("core"),
        "app/pom.xml": module(
            "app", f"<dependencies><dependency>{coordinates('core')}</dependency></dependencies>"),
        "core/src/test/java/shapes/MoodyTest.java": (
            "package shapes; public class MoodyTest { static int tries;\n"
            "@org.junit.Test public void relents() { assert tries++ > 0; } }"),
        "app/src/test/java/shapes/UntidyTest.java": (
            "package shapes; public class UntidyTest { @org.junit.Test public void works() { }\n"
            '@org.junit.AfterClass public static void down() { throw new Error("a mess"); } }')})
    verdicts, output = run(project, status=1)
    assert verdicts == {
        "AreaTest#größe": "pass", "AreaTest#assumes": "skip", "AreaTest#ignored": "skip",
        "BoxTest#holds": "pass", "MoodyTest#relents": "flaky", "UntidyTest#works": "pass"}
    assert "cannot finish the build" in output
