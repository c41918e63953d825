package sooner;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.RuntimeData;
import org.objectweb.asm.Opcodes;

/**
 * Measures with JaCoCo the project's classes, and not its libraries.
 * A report lists only the classes that a test entered, so its cost does not grow with the project.
 */
public final class Meter implements ClassFileTransformer, Supplier<Object>, Callable<String> {
    private static final String AGENT = "sooner.Agent";
    private static final int MOST_DESCRIPTIONS = 2000;

    private final RuntimeData runtime = new RuntimeData();
    private final Map<String, byte[]> originals = new ConcurrentHashMap<>();
    private final Map<String, String> descriptions = new HashMap<>();
    private final Instrumenter instrumenter = new Instrumenter((id, name, probeCount, code) -> {
        code.visitFieldInsn(
            Opcodes.GETSTATIC, AGENT.replace('.', '/'), "probes", "Ljava/lang/Object;");
        RuntimeData.generateAccessCall(id, name, probeCount, code);
        return 6; // the stack that the call takes
    });
    private volatile IOException refusal;

    @Override
    public Object get() {
        return runtime;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                            ProtectionDomain domain, byte[] bytes) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        if (name == null || redefined != null || source == null
            || !isProjects(source.getLocation())) {
            return null;
        }
        try {
            Class.forName(AGENT, false, loader);
            byte[] instrumented = instrumenter.instrument(bytes, name);
            originals.put(name, bytes);
            return instrumented;
        } catch (ClassNotFoundException isolated) {
            return null;
        } catch (IOException problem) {
            refusal = problem;
            return null;
        }
    }

    /** Build tools hand one module's classes to another's tests as a jar. */
    private static boolean isProjects(URL place) {
        return place != null && place.getProtocol().equals("file")
            && place.getPath().matches(".*(/|/(target|build/libs)/[^/]*\\.jar)");
    }

    @Override
    public String call() throws IOException {
        ExecutionDataStore store = new ExecutionDataStore();
        StringBuilder xml = new StringBuilder();
        // Mostly a JaCoCo that is older than the compiler.
        if (originals.isEmpty()) {
            throw new IOException("JaCoCo measured no class; they must lie in folders, and "
                                  + "JaCoCo must know their version (" + refusal + ")");
        }
        runtime.collect(store, session -> { }, false);
        for (ExecutionData data : store.getContents()) {
            if (data.hasHits()) {
                xml.append(describe(data, store));
            }
        }
        runtime.reset();
        return xml.toString();
    }

    /** Analysis takes most of the time, and many tests take the same way through a class. */
    private String describe(ExecutionData data, ExecutionDataStore store) throws IOException {
        String key = data.getId() + Arrays.toString(data.getProbes());
        if (descriptions.size() > MOST_DESCRIPTIONS) {
            descriptions.clear();
        }
        if (!descriptions.containsKey(key)) {
            CoverageBuilder builder = new CoverageBuilder();
            String name = data.getName();
            new Analyzer(store, builder).analyzeClass(originals.get(name), name);
            descriptions.put(key, toXml(builder));
        }
        return descriptions.get(key);
    }

    private static String toXml(CoverageBuilder builder) {
        StringBuilder xml = new StringBuilder();
        for (ISourceFileCoverage file : builder.getSourceFiles()) {
            xml.append("<package name=\"" + escape(file.getPackageName()) + "\">");
            xml.append("<sourcefile name=\"" + escape(file.getName()) + "\">");
            for (int line = file.getFirstLine(); line <= file.getLastLine(); line++) {
                ICounter count = file.getLine(line).getInstructionCounter();
                if (line > 0 && count.getTotalCount() > 0) {
                    xml.append("<line nr=\"" + line + "\" mi=\"" + count.getMissedCount()
                               + "\" ci=\"" + count.getCoveredCount() + "\"/>");
                }
            }
            xml.append("</sourcefile></package>");
        }
        return xml.toString();
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
    }
}
