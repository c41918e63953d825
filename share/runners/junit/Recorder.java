package sooner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** Turns one run of JUnit, of either kind, into a verdict and coverage for each test. */
public final class Recorder {
    /** In the order in which one invocation's verdict outweighs another's. */
    public enum Verdict { SKIP, PASS, FAIL }

    /** A method, with all its invocations. */
    private static final class Test {
        final Set<String> coverage = new HashSet<>();
        final StringBuilder output = new StringBuilder();
        int invocationsLeft;
        long nanoseconds;
        Verdict verdict;
    }

    private static final AtomicInteger DEPTH = new AtomicInteger();
    private static final boolean MAY_RETRY = mayRetry();

    private final Map<String, Test> tests = new LinkedHashMap<>();
    /** When each of the running tests started. */
    private final Map<String, Long> running = new HashMap<>();
    /** The tests whose shared set-up is running. */
    private Collection<String> preparing = new HashSet<>();

    /** False within another run: Vintage's use of JUnit 4, or a launcher that a test started. */
    public static boolean enter() {
        return DEPTH.getAndIncrement() == 0 && System.getenv("SOONER_EVENTS") != null;
    }

    public static void leave() {
        DEPTH.decrementAndGet();
    }

    /** Surefire's JVM is given a folder, a name for dumps, and the file of its settings. */
    private static boolean mayRetry() {
        String[] words = System.getProperty("sun.java.command", "")
            .split("(surefirebooter\\S*\\.jar|ForkedBooter) | \\S+-jvmRun\\d+ ");
        Properties settings = new Properties();
        try {
            if (words.length == 3) {
                settings.load(new ByteArrayInputStream(
                    Files.readAllBytes(Paths.get(words[1], words[2].split(" ")[0]))));
            }
        } catch (IOException unknown) {
            return true;
        }
        return Boolean.getBoolean("sooner.retries")
            || !settings.getProperty("rerunFailingTestsCount", "0").equals("0");
    }

    /** Takes the name of each invocation that the build tool is about to run. */
    public Recorder(List<String> invocations, boolean canReorder) {
        if (Selection.isListing() && !invocations.isEmpty()) {
            Agent.send(canReorder ? "plan" : "fixed-plan");
            new LinkedHashSet<>(invocations).forEach(name -> Agent.send("test", name));
        }
        for (String name : invocations) {
            if (Selection.rank(name) != Selection.LEFT_OUT) {
                tests.computeIfAbsent(name, key -> new Test()).invocationsLeft++;
            }
        }
        if (!tests.isEmpty()) {
            assignActivity();
        }
    }

    /** A class starts. Its set-up counts for all of its tests, and a crash there hits the first. */
    public synchronized void prepare(Collection<String> names) {
        assignActivity();
        preparing = new LinkedHashSet<>(names);
        preparing.retainAll(tests.keySet());
        preparing.stream().findFirst().ifPresent(name -> Agent.send("prepare", name));
    }

    public synchronized void start(String name) {
        if (tests.containsKey(name)) {
            assignActivity();
            preparing.clear();
            running.put(name, System.nanoTime());
            Agent.send("start", name);
        }
    }

    /** Notes a verdict for a test or a part of it. The cause may be null. */
    public synchronized void judge(String name, Verdict verdict, String title, Throwable cause) {
        Test test = tests.get(name);
        if (test == null) {
            return;
        }
        if (test.verdict == null || verdict.compareTo(test.verdict) > 0) {
            test.verdict = verdict;
        }
        if (verdict == Verdict.FAIL && test.output.length() < 2 * Output.LIMIT_BYTES) {
            test.output.append(Output.take()).append(title + " failed:\n").append(ownFrames(cause));
        }
    }

    /** One of the invocations that the constructor was given is over, or will not run. */
    public synchronized void finish(String name) {
        Test test = tests.get(name);
        Long started = running.get(name);
        if (test == null) {
            return;
        }
        test.nanoseconds += started == null ? 0 : System.nanoTime() - started;
        assignActivity();
        running.remove(name);
        Agent.send("stop", name);
        if (--test.invocationsLeft == 0) {
            report(name, tests.remove(name));
        }
    }

    public synchronized void close() {
        tests.forEach((name, test) -> {
            if (test.verdict != null) {
                report(name, test);
            }
        });
        Agent.send("idle");
    }

    /** Gives what ran since the last call to the tests that it ran for. */
    private void assignActivity() {
        String coverage = "";
        Output.take();
        try {
            coverage = Agent.meter == null || tests.isEmpty() ? "" : Agent.meter.call();
        } catch (Exception | LinkageError problem) {
            Agent.send("error", Selection.clean(problem.toString()));
        }
        for (String name : running.isEmpty() ? preparing : running.keySet()) {
            if (tests.containsKey(name) && !coverage.isEmpty()) {
                tests.get(name).coverage.add(coverage);
            }
        }
    }

    private static void report(String name, Test test) {
        String word = test.verdict == Verdict.PASS ? "pass" : "skip";
        Path stem = Paths.get(System.getenv("SOONER_SELECTION"))
            .resolveSibling(UUID.randomUUID().toString());
        try {
            if (test.verdict == Verdict.FAIL) {
                word = MAY_RETRY ? "retry" : "fail";
                Files.write(Paths.get(stem + ".txt"),
                            test.output.toString().replace('\0', '?').getBytes(UTF_8));
            }
            if (Agent.meter != null) {
                Files.write(Paths.get(stem + ".xml"), (
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
                    + "<!DOCTYPE report PUBLIC \"-//JACOCO//DTD Report 1.1//EN\" \"report.dtd\">"
                    + "<report name=\"test\">" + String.join("", test.coverage) + "</report>")
                    .getBytes(UTF_8));
            }
            Agent.send(word, name, Double.toString(test.nanoseconds / 1e9), stem.toString());
        } catch (IOException problem) {
            Agent.send("error", Selection.clean(problem.toString()));
        }
    }

    /** A hundred frames of the launcher's would bury the few that matter. */
    private static String ownFrames(Throwable cause) {
        StringWriter trace = new StringWriter();
        if (cause != null) {
            cause.printStackTrace(new PrintWriter(trace));
        }
        return trace.toString().replaceAll(
            "(?m)^\\s*at (org\\.junit\\.|org\\.apache\\.maven\\.surefire\\."
            + "|\\S*(org\\.gradle\\.|reflect\\.|ArrayList\\.forEach|\\$Proxy)).*\\R", "");
    }
}
