"""The console launcher. A crash would end it, so test_jvm.py has those."""
from conformance import Native
from java import BUILD, CONSOLE, CONSOLE_SETTINGS, jupiter, reported_verdicts, start

ONLY = "run"
PLAIN_ONLY = True


def prepare(project):
    start(project, "java", {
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
            "@TestMethodOrder(MethodOrderer.OrderAnnotation.class)"),
        ".sooner": CONSOLE_SETTINGS})


def native(project):
    project.call("sh", "-c", BUILD)
    done = project.call("java", "-cp", f"out:{CONSOLE}",
                        "org.junit.platform.console.ConsoleLauncher",
                        "--scan-classpath", "--reports-dir", project.outside, status=None)
    return Native(reported_verdicts(project.outside.glob("TEST-*.xml")), done.returncode)
