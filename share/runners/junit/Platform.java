package sooner;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.engine.support.hierarchical.EngineExecutionContext;
import org.junit.platform.engine.support.hierarchical.Node;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import sooner.Recorder.Verdict;

/**
 * Follows the JUnit Platform. When a launcher is about to run its plan, this cuts the plan down to
 * the selection and orders it. The launcher then runs it as ever, with its own configuration.
 */
public final class Platform implements PostDiscoveryFilter, TestExecutionListener {
    /** Each engine's tree from the last discovery. Only a filter gets to see these. */
    private static final Map<String, TestDescriptor> ROOTS = new ConcurrentHashMap<>();

    /**
     * Takes the place of a test or its class in a plan that would be empty, which a build tool can
     * be set to fail on. The tool sees one skipped test.
     */
    private static final class Placeholder extends AbstractTestDescriptor
        implements Node<EngineExecutionContext> {
        Placeholder(TestDescriptor original) {
            super(original.getUniqueId(), original.getDisplayName());
        }

        @Override
        public Type getType() {
            return getChildren().isEmpty() ? Type.TEST : Type.CONTAINER;
        }

        @Override
        public SkipResult shouldBeSkipped(EngineExecutionContext context) {
            return isTest() ? SkipResult.skip("not selected") : SkipResult.doNotSkip();
        }
    }

    /** By unique id: the test of each planned method, and the tests within each class. */
    private final Map<String, String> methods = new HashMap<>();
    private final Map<String, List<String>> classes = new HashMap<>();
    private final Set<String> finished = new HashSet<>();
    private TestPlan plan;
    private Recorder recorder;

    @Override
    public FilterResult apply(TestDescriptor node) {
        if (node.isRoot()) {
            ROOTS.put(node.getUniqueId().toString(), node);
        }
        return FilterResult.included(null);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        if (!Recorder.enter()) {
            return;
        }
        List<String> names = new ArrayList<>();
        plan = started;
        methods.clear();
        classes.clear();
        finished.clear();
        plan.getRoots().forEach(root -> names.addAll(list(root)));
        recorder = new Recorder(names, true);
        for (TestIdentifier engine : plan.getRoots()) {
            TestDescriptor root = ROOTS.get(engine.getUniqueId());
            if (root != null) {
                select(root);
            } else {
                Agent.send("error", "sooner needs JUnit 5.7 or later, with its launcher");
            }
        }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan ended) {
        Recorder.leave();
        if (recorder != null) {
            recorder.close();
            recorder = null;
        }
    }

    /** Null for a class or an engine. */
    private static String nameOf(TestIdentifier node) {
        TestSource source = node.getSource().orElse(null);
        if (source instanceof MethodSource) {
            MethodSource method = (MethodSource) source;
            return Selection.clean(method.getClassName() + "#" + method.getMethodName());
        }
        return node.isTest() ? Selection.clean(node.getUniqueId()) : null;
    }

    private List<String> list(TestIdentifier node) {
        List<String> names = new ArrayList<>();
        String name = nameOf(node);
        if (name == null) {
            plan.getChildren(node).forEach(child -> names.addAll(list(child)));
        } else {
            methods.put(node.getUniqueId(), name);
            names.add(name);
        }
        return names;
    }

    private void select(TestDescriptor root) {
        TestDescriptor placeholder = root instanceof Node ? placeholderBelow(root) : null;
        arrange(root);
        root.accept(TestDescriptor::prune);
        if (placeholder != null && root.getChildren().isEmpty()) {
            root.addChild(placeholder);
        }
    }

    private static TestDescriptor placeholderBelow(TestDescriptor parent) {
        return parent.getChildren().stream().findFirst().map(child -> {
            TestDescriptor placeholder = new Placeholder(child);
            if (!child.getChildren().isEmpty()) {
                placeholder.addChild(placeholderBelow(child));
            }
            return placeholder;
        }).orElse(null);
    }

    /** Returns the selected tests within the node, in the order in which they will run. */
    private List<String> arrange(TestDescriptor node) {
        String name = methods.get(node.getUniqueId().toString());
        List<String> names = new ArrayList<>();
        if (name != null) {
            if (Selection.rank(name) == Selection.LEFT_OUT) {
                new ArrayList<>(node.getDescendants()).forEach(Platform::removeIfLeaf);
                removeIfLeaf(node);
            } else {
                names.add(name);
            }
            return names;
        }
        Map<TestDescriptor, List<String>> within = new HashMap<>();
        new ArrayList<>(node.getChildren()).forEach(child -> within.put(child, arrange(child)));
        List<TestDescriptor> children = new ArrayList<>(node.getChildren());
        if (!hasOwnOrder(node)) {
            children.sort(Comparator.comparingInt(child -> within.get(child).stream()
                .mapToInt(Selection::rank).min().orElse(Selection.LEFT_OUT)));
            children.forEach(node::removeChild);
            children.forEach(node::addChild);
        }
        children.forEach(child -> names.addAll(within.get(child)));
        classes.put(node.getUniqueId().toString(), names);
        return names;
    }

    /** Vintage can filter only single invocations out of a JUnit 4 runner. */
    private static void removeIfLeaf(TestDescriptor node) {
        if (node.getChildren().isEmpty()) {
            node.removeFromHierarchy();
        }
    }

    /** Only Jupiter's tests can be moved: those of other engines may be steps of one story. */
    private boolean hasOwnOrder(TestDescriptor node) {
        TestSource source = node.getSource().orElse(null);
        if (!(source instanceof ClassSource)) {
            return !node.isRoot() || hasDefaultOrder("testclass");
        }
        if (!node.getUniqueId().toString().startsWith("[engine:junit-jupiter]")) {
            return true;
        }
        return hasDefaultOrder("testmethod")
            || declaresOrder(((ClassSource) source).getJavaClass(), new HashSet<>());
    }

    private boolean hasDefaultOrder(String kind) {
        try {
            return plan.getConfigurationParameters()
                .get("junit.jupiter." + kind + ".order.default").isPresent();
        } catch (NoSuchMethodError beforeJunit58) {
            return true;
        }
    }

    /** The annotation may be inherited, on an outer class, or on another annotation. */
    private static boolean declaresOrder(Class<?> type, Set<Class<?>> seen) {
        if (type == null || !seen.add(type)) {
            return false;
        }
        List<Class<?>> related = new ArrayList<>(Arrays.asList(type.getInterfaces()));
        related.add(type.getSuperclass());
        related.add(type.getEnclosingClass());
        for (Annotation annotation : type.getAnnotations()) {
            related.add(annotation.annotationType());
        }
        return type.getName().matches("org\\.junit\\.jupiter\\.api\\.Test(Method|Class)Order")
            || related.stream().anyMatch(other -> declaresOrder(other, seen));
    }

    /** The test that a node is, or is an invocation of; null for a class or an engine. */
    private String testOf(TestIdentifier node) {
        String outer = plan.getParent(node).map(this::testOf).orElse(null);
        return outer != null ? outer : nameOf(node);
    }

    @Override
    public synchronized void executionStarted(TestIdentifier node) {
        if (recorder == null) {
            return;
        }
        String test = testOf(node);
        if (test != null && !test.equals(plan.getParent(node).map(this::testOf).orElse(null))) {
            recorder.start(test);
        } else if (classes.containsKey(node.getUniqueId()) && node.getParentId().isPresent()) {
            recorder.prepare(classes.get(node.getUniqueId()));
        }
    }

    @Override
    public synchronized void executionSkipped(TestIdentifier node, String reason) {
        if (recorder != null) {
            end(node, Verdict.SKIP, node.getDisplayName(), null);
        }
    }

    @Override
    public synchronized void executionFinished(TestIdentifier node, TestExecutionResult result) {
        if (recorder == null) {
            return;
        }
        Verdict verdict = Verdict.SKIP;
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            verdict = Verdict.FAIL;
        } else if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            verdict = node.isTest() ? Verdict.PASS : null;
        }
        end(node, verdict, node.getDisplayName(), result.getThrowable().orElse(null));
    }

    /** A class that fails or is skipped passes that on to those of its tests that did not run. */
    private void end(TestIdentifier node, Verdict verdict, String title, Throwable cause) {
        String test = testOf(node);
        if (!finished.add(node.getUniqueId())) {
            return;
        }
        if (test == null) {
            if (verdict != null) {
                plan.getChildren(node).forEach(child -> end(child, verdict, title, cause));
            }
            return;
        }
        if (verdict != null) {
            recorder.judge(test, verdict, title, cause);
        }
        if (methods.containsKey(node.getUniqueId())) {
            recorder.finish(test);
        }
    }
}
