package sooner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/** The tests to run, from the file $SOONER_SELECTION. Without that variable, tests are listed. */
public final class Selection {
    /** The rank of a test that must not run. */
    public static final int LEFT_OUT = Integer.MAX_VALUE;

    private static final String PATH = System.getenv("SOONER_SELECTION");
    private static final Map<String, Integer> RANKS = read();

    private Selection() {
    }

    private static Map<String, Integer> read() {
        Map<String, Integer> ranks = new HashMap<>();
        try {
            if (PATH != null) {
                int rank = 0;
                for (String line : Files.readAllLines(Paths.get(PATH))) {
                    ranks.put(line.substring(1), line.startsWith("+") ? rank++ : LEFT_OUT);
                }
            }
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
        return ranks;
    }

    static boolean isListing() {
        return PATH == null;
    }

    /** A test that was never listed runs last, so that its failure still fails the command. */
    public static int rank(String test) {
        return isListing() ? LEFT_OUT : RANKS.getOrDefault(test, LEFT_OUT - 1);
    }

    /** Makes a name fit into an event. */
    public static String clean(String name) {
        return name.replaceAll("[\\p{Cntrl}\\p{Cs}]", " ");
    }
}
