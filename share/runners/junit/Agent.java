package sooner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Loaded by every JVM of the command, also those without JUnit. */
public final class Agent {
    private static final long PULSE_MILLISECONDS = 1000;

    /** Instrumented classes ask this for their probes. */
    public static Object probes;
    /** Gives what ran since the last call, as packages of a JaCoCo report. May be null. */
    static Callable<String> meter;
    private static OutputStream events;

    private Agent() {
    }

    /** The argument "detached" marks a JVM that sooner's signals do not reach. */
    public static void premain(String argument, Instrumentation jvm) throws Exception {
        if (System.getenv("SOONER_EVENTS") == null) {
            return;
        }
        if ("detached".equals(argument)) {
            new Timer("sooner", true).schedule(new TimerTask() {
                @Override
                public void run() {
                    send("");
                }
            }, 0, PULSE_MILLISECONDS);
        }
        if (Agent.class.getResource("/org/junit/sooner/Junit4.class") != null) {
            jvm.addTransformer(new Redirect());
        }
        if (System.getenv("SOONER_METER") != null) {
            startMeter(System.getenv("SOONER_METER"), jvm);
        }
    }

    @SuppressWarnings("unchecked")
    private static void startMeter(String path, Instrumentation jvm) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String entry : path.split(":")) {
            urls.add(new File(entry).toURI().toURL());
        }
        // A loader of its own keeps JaCoCo's ASM apart from the project's.
        ClassLoader loader = new URLClassLoader(
            urls.toArray(new URL[0]), ClassLoader.getSystemClassLoader().getParent());
        Object made = loader.loadClass("sooner.Meter").getConstructor().newInstance();
        probes = ((Supplier<Object>) made).get();
        meter = (Callable<String>) made;
        jvm.addTransformer((ClassFileTransformer) made);
        // Tests that run side by side would share their coverage.
        System.setProperty("junit.jupiter.execution.parallel.enabled", "false");
    }

    /**
     * Sends one of the events that src/runner/jvm.c describes, in one write, since several JVMs may
     * share the pipe. Ends the JVM if sooner has stopped listening.
     */
    static synchronized void send(String... fields) {
        try {
            if (events == null) {
                events = new FileOutputStream(System.getenv("SOONER_EVENTS"), true);
            }
            events.write((String.join("\t", fields) + "\n").getBytes(UTF_8));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(1);
        }
    }
}
