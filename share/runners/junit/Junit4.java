// Gradle's own classes can see only JUnit's packages of the tests' class path.
package org.junit.sooner;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.Ignore;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import sooner.Recorder;
import sooner.Recorder.Verdict;
import sooner.Selection;

/** Follows JUnit 4, as Maven and Gradle run it without the Platform. Redirect leads here. */
public final class Junit4 extends RunListener {
    private static final Filter SELECTED = new Filter() {
        @Override
        public boolean shouldRun(Description node) {
            return namesIn(node).stream()
                .anyMatch(name -> Selection.rank(name) != Selection.LEFT_OUT);
        }

        @Override
        public String describe() {
            return "sooner's selection";
        }
    };

    private final Recorder recorder;
    private final Set<Description> started = new HashSet<>();
    private final Set<Description> judged = new HashSet<>();

    private Junit4(Recorder recorder) {
        this.recorder = recorder;
    }

    /** Stands in for runner.run(notifier). */
    public static void run(Runner runner, RunNotifier notifier) throws NoTestsRemainException {
        try {
            if (Recorder.enter()) {
                runSelected(runner, notifier);
            } else {
                runner.run(notifier);
            }
        } finally {
            Recorder.leave();
        }
    }

    private static void runSelected(Runner runner, RunNotifier notifier)
        throws NoTestsRemainException {
        Description whole = runner.getDescription();
        Junit4 listener = new Junit4(new Recorder(namesIn(whole), false));
        if (!SELECTED.shouldRun(whole)) {
            // A build tool can be set to fail if it sees no test at all.
            leavesOf(whole).stream().findFirst().ifPresent(notifier::fireTestIgnored);
            return;
        }
        if (!namesIn(whole).stream().allMatch(name -> Selection.rank(name) != Selection.LEFT_OUT)) {
            SELECTED.apply(runner);
        }
        listener.recorder.prepare(namesIn(whole));
        notifier.addListener(listener);
        try {
            runner.run(notifier);
        } finally {
            notifier.removeListener(listener);
            listener.recorder.close();
        }
    }

    /** The parameters, as in "adds[2]", are no part of a name. An ignored class has no methods. */
    private static String nameOf(Description leaf) {
        String method = leaf.getMethodName();
        return Selection.clean(leaf.getClassName()
            + (method == null ? "" : "#" + method.replaceFirst("(?s)(?<=.)\\[.*", "").trim()));
    }

    private static List<Description> leavesOf(Description node) {
        List<Description> leaves = new ArrayList<>();
        node.getChildren().forEach(child -> leaves.addAll(leavesOf(child)));
        if (node.isTest()
            && (node.getMethodName() != null || node.getTestClass() != null
                && node.getTestClass().isAnnotationPresent(Ignore.class))) {
            leaves.add(node);
        }
        return leaves;
    }

    private static List<String> namesIn(Description node) {
        return leavesOf(node).stream().map(Junit4::nameOf).collect(Collectors.toList());
    }

    /** Overrides a method only in JUnit 4.13 and later. */
    public void testSuiteStarted(Description node) {
        recorder.prepare(namesIn(node));
    }

    @Override
    public void testStarted(Description leaf) {
        started.add(leaf);
        judged.remove(leaf);
        recorder.start(nameOf(leaf));
    }

    @Override
    public void testFailure(Failure failure) {
        judge(failure.getDescription(), Verdict.FAIL, failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        judge(failure.getDescription(), Verdict.SKIP, null);
    }

    @Override
    public void testIgnored(Description node) {
        judge(node, Verdict.SKIP, null);
    }

    @Override
    public void testFinished(Description leaf) {
        if (!judged.contains(leaf)) {
            recorder.judge(nameOf(leaf), Verdict.PASS, null, null);
        }
        recorder.finish(nameOf(leaf));
    }

    /** A class that fails or is skipped passes that on to those of its tests that did not run. */
    private void judge(Description node, Verdict verdict, Throwable cause) {
        for (Description leaf : leavesOf(node)) {
            boolean hasRun = !started.add(leaf);
            if (!hasRun || leaf.equals(node)) {
                judged.add(leaf);
                recorder.judge(nameOf(leaf), verdict, node.getDisplayName(), cause);
            }
            if (!hasRun) {
                recorder.finish(nameOf(leaf));
            }
        }
    }
}
