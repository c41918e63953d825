package sooner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Makes a launcher a worker of sooner. It takes the plan that the launcher was about to run, and
 * runs the tests that it is sent instead. src/runner/worker.c describes the messages.
 */
public final class Worker implements TestExecutionListener {
    private static final int OUTPUT_LIMIT = 1 << 20;

    /** Loaded by every JVM of the command, also those without JUnit. */
    public static final class Agent {
        /** Instrumented classes ask this for their probes. */
        public static Object probes;
        /** Given a file, writes to it what ran since the last call. */
        static Consumer<File> meter = file -> { };

        @SuppressWarnings("unchecked")
        public static void premain(String arguments, Instrumentation jvm) throws Exception {
            String path = System.getenv("SOONER_METER");
            if (path == null) {
                return;
            }
            List<URL> urls = new ArrayList<>();
            for (String entry : path.split(":")) {
                urls.add(new File(entry).toURI().toURL());
            }
            // A loader of its own keeps JaCoCo's ASM apart from the project's.
            ClassLoader loader = new URLClassLoader(
                urls.toArray(new URL[0]), ClassLoader.getSystemClassLoader().getParent());
            Object made = loader.loadClass("sooner.Meter").getConstructor().newInstance();
            probes = ((Supplier<Object>) made).get();
            meter = (Consumer<File>) made;
            jvm.addTransformer((ClassFileTransformer) made);
        }
    }

    /** The verdict of all the invocations of one method. */
    private static final class Verdict implements TestExecutionListener {
        String word = "skip";

        /** A hundred frames of the launcher's would bury the few that matter. */
        private static void printOwnFrames(Throwable cause) {
            StringWriter trace = new StringWriter();
            cause.printStackTrace(new PrintWriter(trace));
            System.out.print(trace.toString().replaceAll(
                "(?m)^\\s*at (org\\.junit\\.|org\\.apache\\.maven\\.surefire\\.|sooner\\.Worker"
                + "|\\S*(reflect\\.|ArrayList\\.forEach)).*\\R", ""));
        }

        @Override
        public synchronized void executionFinished(TestIdentifier node,
                                                   TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                word = "fail";
                System.out.println(node.getDisplayName() + " failed:");
                result.getThrowable().ifPresent(Verdict::printOwnFrames);
            } else if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL
                       && node.isTest() && word.equals("skip")) {
                word = "pass";
            }
        }
    }

    private final Map<String, List<DiscoverySelector>> tests = new LinkedHashMap<>();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        String channel = System.getenv("SOONER_CHANNEL");
        String lists = System.getenv("SOONER_LISTS");
        String module = System.getProperty("basedir", System.getProperty("user.dir"));
        if (lists != null) {
            writeList(plan, module, new File(lists));
            Runtime.getRuntime().halt(1);
        }
        File requests = new File(channel, "requests");
        if (channel == null || !plan.containsTests() || !requests.exists()) {
            return;
        }
        if (!module.equals(System.getenv().getOrDefault("SOONER_MODULE", module))) {
            Runtime.getRuntime().halt(1);
        }
        try (InputStream in = new BufferedInputStream(new FileInputStream(requests));
             OutputStream replies = new FileOutputStream(new File(channel, "replies"))) {
            // Later launchers, ours and those that tests start, stay ordinary ones.
            requests.delete();
            plan.getRoots().forEach(root -> list(plan, root));
            // What ran so far is no test's. A meter that does not work fails here, before any test.
            Agent.meter.accept(new File(channel, "discovery.xml"));
            serve(in, replies);
        } catch (IOException | RuntimeException | LinkageError problem) {
            new PrintStream(new FileOutputStream(FileDescriptor.err), true).println(problem);
        }
        Runtime.getRuntime().halt(1);
    }

    /** For one of Maven's modules. The names of the files keep the modules in order. */
    private void writeList(TestPlan plan, String module, File folder) {
        plan.getRoots().forEach(root -> list(plan, root));
        try {
            Files.write(File.createTempFile(System.currentTimeMillis() + "-", "", folder).toPath(),
                        (module + "\n" + String.join("\n", tests.keySet())).getBytes(UTF_8));
        } catch (IOException problem) {
            problem.printStackTrace();
        }
    }

    private void list(TestPlan plan, TestIdentifier node) {
        TestSource source = node.getSource().orElse(null);
        String name = node.isTest() ? node.getUniqueId() : null;
        if (source instanceof MethodSource) {
            MethodSource method = (MethodSource) source;
            name = method.getClassName() + "#" + method.getMethodName();
        }
        if (name == null) {
            plan.getChildren(node).forEach(child -> list(plan, child));
        } else {
            tests.computeIfAbsent(name, key -> new ArrayList<>())
                .add(DiscoverySelectors.selectUniqueId(node.getUniqueId()));
        }
    }

    private void serve(InputStream requests, OutputStream replies) throws IOException {
        Launcher launcher = LauncherFactory.create();
        PrintStream captured = new PrintStream(output, true, "UTF-8");
        for (String name : tests.keySet()) {
            send(replies, name);
        }
        send(replies, "");
        for (String name; (name = receive(requests)) != null;) {
            receive(requests);
            File report = new File(receive(requests), "jacoco.xml");
            System.setOut(captured);
            System.setErr(captured);
            if (tests.containsKey(name)) {
                run(launcher, tests.get(name), report, replies);
            } else {
                send(replies, "absent", "",
                     "The test's name differs from one start to the next.\n");
            }
        }
    }

    private void run(Launcher launcher, List<DiscoverySelector> selectors, File report,
                     OutputStream replies) throws IOException {
        Verdict verdict = new Verdict();
        long started = System.nanoTime();
        output.reset();
        launcher.execute(
            LauncherDiscoveryRequestBuilder.request().selectors(selectors).build(), verdict);
        double seconds = (System.nanoTime() - started) / 1e9;
        Thread.interrupted();
        Agent.meter.accept(report);
        String text = verdict.word.equals("fail") ? output.toString("UTF-8") : "";
        send(replies, verdict.word, Double.toString(seconds),
             text.substring(Math.max(0, text.length() - OUTPUT_LIMIT)));
    }

    private static void send(OutputStream replies, String... fields) throws IOException {
        for (String field : fields) {
            replies.write((field.replace('\0', '?') + '\0').getBytes(UTF_8));
        }
    }

    /** Null at the end of the requests. */
    private static String receive(InputStream requests) throws IOException {
        ByteArrayOutputStream field = new ByteArrayOutputStream();
        for (int next; (next = requests.read()) != 0; field.write(next)) {
            if (next < 0) {
                return null;
            }
        }
        return field.toString("UTF-8");
    }
}
