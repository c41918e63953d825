"""The console launcher, Maven and Gradle. JVMs are slow to start, so each test checks much."""
import json
import re
import shutil
from pathlib import Path

import pytest

from project import ROOT
from scripted import reaching

REPOSITORY = Path("/usr/share/maven-repo")
CONSOLE = "/usr/share/java/junit-platform-console-standalone.jar"
# These JVMs end before the optimizing compiler or a parallel collector could pay off.
SHORT_LIVED_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# For the build tool's own JVM. That of the tests still verifies the classes that sooner changes.
UNVERIFIED = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
SHAPES = "src/main/java/shapes/Shapes.java"
JUNIT4_VERDICTS = {"AreaTest#größe": "pass", "AreaTest#assumes": "skip",
                   "AreaTest#ignored": "skip", "BoxTest#holds": "pass"}


def start(project, name, files):
    shutil.copytree(ROOT / "tests/projects" / name, project.path, dirs_exist_ok=True)
    project.env["_JAVA_OPTIONS"] = SHORT_LIVED_JVM
    project.commit({".gitignore": "out\ntarget\nbuild\n.gradle\n", **files})


def jupiter(name, body, annotation=""):
    return {f"src/test/java/shapes/{name}.java": (
        f"package shapes; import org.junit.jupiter.api.*;\n{annotation} class {name} {{ {body} }}")}


def break_volume(project, path):
    text = (project.path / path).read_text()
    project.write({path: text.replace("side * side * side", "side * side + side")})


def collect(project):
    [commit] = project.json("collect")["commits"]
    return [commit[key] for key in ("runner", "passed", "failed", "skipped", "unknown")]


def run(project, *args, status):
    """Returns {test: verdict} in the order of the run, and what was printed."""
    done = project.sooner("run", "--format", "json", *args, status=status)
    return {test["id"].removeprefix("shapes."): "flaky" if test["flaky"] else test["verdict"]
            for test in json.loads(done.stdout)["tests"]}, done.stderr


def start_console(project, files):
    start(project, "java", {**files, ".sooner": (
        "[runner]\n"
        f"build = javac -g -d out -cp {CONSOLE} $(find src -name '*.java')\n"
        f"classpath = out:{CONSOLE}\n")})


def test_console_measures_each_test_and_runs_the_likeliest_first(project):
    start_console(project, jupiter("SharedTest", (
        "static int starts;\n"
        "@BeforeAll static void prepare() { starts += Shapes.area(1); }\n"
        "@Test void one() { Assertions.assertEquals(1, starts); }\n"
        "@Test void two() { Assertions.assertEquals(1, starts); }\n")))
    assert collect(project) == ["junit", 4, 0, 1, 0]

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


def test_console_that_needs_a_subcommand_with_each_kind_of_outcome(project):
    start_console(project, {
        **jupiter("CrashTest", "@Test void exits() { System.exit(0); } @Test void lives() { }"),
        **jupiter("SetUpTest", "@BeforeAll static void up() { throw new Error(); }"
                               "@Test void one() { } @Test void two() { }"),
        **jupiter("OffTest", "@Test void off() { }", "@Disabled"),
        **jupiter("MixedTest", (
            "@RepeatedTest(3) void repeats(RepetitionInfo info) {\n"
            "    Assertions.assertNotEquals(2, info.getCurrentRepetition()); }\n"
            "@Test void assumes() { Assumptions.assumeTrue(false); }\n"
            "@Nested class Inner { @Test void nests() { } }")),
        **jupiter("StepsTest", (
            "static int step;\n"
            "@Order(1) @Test void z() { Assertions.assertEquals(0, step++); }\n"
            "@Order(2) @Test void a() { Assertions.assertEquals(1, step++); }"),
            "@TestMethodOrder(MethodOrderer.OrderAnnotation.class)")})
    # Debian's launcher, made to take its arguments as that of JUnit 6 does.
    project.report("java", f'#!/bin/sh\n[ "$2" = execute ] && exec {shutil.which("java")} "$1" "$3"'
                   ).chmod(0o755)
    project.env["PATH"] = f"{project.outside}:{project.env['PATH']}"
    assert run(project, status=1)[0] == {
        "CrashTest#exits": "fail", "CrashTest#lives": "pass", "SetUpTest#one": "fail",
        "SetUpTest#two": "fail", "OffTest#off": "skip", "MixedTest#repeats": "fail",
        "MixedTest#assumes": "skip", "MixedTest$Inner#nests": "pass", "StepsTest#z": "pass",
        "StepsTest#a": "pass", "ShapesTest#area": "pass", "ShapesTest#volume": "pass",
        "ShapesTest#skipped": "skip"}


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


@pytest.mark.plain_only
def test_maven_keeps_its_forks_executions_and_parameters(project):
    pom = prepare_maven(project, """
        <configuration>
          <failIfNoTests>true</failIfNoTests><excludedGroups>slow</excludedGroups>
          <properties><configurationParameters>
            junit.jupiter.testinstance.lifecycle.default=per_class
          </configurationParameters></properties>
        </configuration>
        <executions>
          <execution><id>default-test</id>
            <configuration><reuseForks>false</reuseForks><forkCount>2</forkCount></configuration>
          </execution>
          <execution><id>again</id><goals><goal>test</goal></goals>
            <configuration><includes><include>**/Mode*</include></includes>
              <argLine>-Dbroken=true</argLine></configuration>
          </execution>
        </executions>""")
    start(project, "java", {"pom.xml": pom, **jupiter("ModeTest", (
        '@BeforeAll void up() { } @Test void steady() { } @Tag("slow") @Test void slow() { }\n'
        '@Test void sensitive() { Assertions.assertFalse(Boolean.getBoolean("broken")); }'))})
    assert run(project, status=1)[0] == {
        "ModeTest#steady": "pass", "ModeTest#sensitive": "fail", "ShapesTest#area": "pass",
        "ShapesTest#volume": "pass", "ShapesTest#skipped": "skip"}
    assert not list(project.path.rglob("*.dump*"))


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
    assert verdicts == {**JUNIT4_VERDICTS, "MoodyTest#relents": "flaky", "UntidyTest#works": "pass"}
    assert "cannot finish the build" in output


def test_gradle(project):
    start(project, "junit4", {"gradlew": "#!/bin/sh\nexit 1\n"})
    (project.path / "gradlew").chmod(0o755)
    project.commit({})
    project.env["GRADLE_USER_HOME"] = str(project.outside / "gradle")
    project.env["GRADLE_OPTS"] = UNVERIFIED
    assert collect(project) == ["gradle", 2, 0, 2, 0]
    assert project.git("status", "--porcelain") == ""

    break_volume(project, f"core/{SHAPES}")
    assert reaching(project) == ["shapes.BoxTest#holds"]
