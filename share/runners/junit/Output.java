package sooner;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** Keeps a copy of what the tests print, which still goes to the build tool too. */
final class Output extends OutputStream {
    static final int LIMIT_BYTES = 1 << 20;

    private static final ByteArrayOutputStream COPY = new ByteArrayOutputStream();
    private final PrintStream original;

    static {
        System.setOut(new PrintStream(new Output(System.out), true));
        System.setErr(new PrintStream(new Output(System.err), true));
    }

    private Output(PrintStream original) {
        this.original = original;
    }

    /** What was printed since the last call. The first call starts the copying. */
    static String take() {
        synchronized (COPY) {
            String text = COPY.toString();
            COPY.reset();
            return text;
        }
    }

    @Override
    public void write(int next) {
        write(new byte[] {(byte) next}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
        original.write(bytes, from, length);
        if (COPY.size() > LIMIT_BYTES) {
            COPY.reset();
        }
        COPY.write(bytes, from, length);
    }

    @Override
    public void flush() {
        original.flush();
    }
}
