package sooner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.regex.Pattern;

/**
 * JUnit 4 loads no listeners by itself, so this turns a build tool's runner.run(notifier) into
 * Junit4.run(runner, notifier). The two calls have the same size and operands, so the class needs
 * only a few more constants, and a plain run needs no bytecode library.
 */
final class Redirect implements ClassFileTransformer {
    private static final Pattern CALLERS = Pattern.compile(
        "org/junit/runner/JUnitCore"
        + "|org/apache/maven/surefire/(junit4/JUnit4Provider|junitcore/JUnitCore)"
        + "|org/gradle/api/internal/tasks/testing/junit/JUnitTest\\w*Execut[eo]r");
    private static final String RUNNER = "org/junit/runner/Runner";
    private static final String NOTIFIER = "Lorg/junit/runner/notification/RunNotifier;";

    // From chapters 4.4 and 6 of the Java Virtual Machine Specification.
    private static final int POOL_COUNT_OFFSET = 8;
    private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10, NAME_TYPE = 12;
    private static final int[] SIZE_BY_TAG = {
        0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};
    private static final byte INVOKE_VIRTUAL = (byte) 0xb6, INVOKE_STATIC = (byte) 0xb8;

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                            ProtectionDomain domain, byte[] bytes) {
        return name != null && CALLERS.matcher(name).matches() ? redirect(bytes.clone()) : null;
    }

    private static byte[] redirect(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes);
        int[] pool = new int[file.getChar(POOL_COUNT_OFFSET)];
        int end = POOL_COUNT_OFFSET + 2;
        for (int i = 1; i < pool.length;) {
            int tag = bytes[end];
            pool[i] = end;
            end += SIZE_BY_TAG[tag] + (tag == UTF8 ? file.getChar(end + 1) : 0);
            i += tag == LONG || tag == DOUBLE ? 2 : 1;
        }
        int call = findCall(file, pool);
        if (call == 0) {
            return null;
        }
        for (int at = end; at + 2 < bytes.length; at++) {
            if (bytes[at] == INVOKE_VIRTUAL && file.getChar(at + 1) == call) {
                file.put(at, INVOKE_STATIC).putChar(at + 1, (char) pool.length);
            }
        }
        file.putChar(POOL_COUNT_OFFSET, (char) (pool.length + 6));
        byte[] added = newConstants(pool.length);
        return ByteBuffer.allocate(bytes.length + added.length)
            .put(bytes, 0, end).put(added).put(bytes, end, bytes.length - end).array();
    }

    /** The constant that stands for Runner.run, or 0. */
    private static int findCall(ByteBuffer file, int[] pool) {
        for (int i = 1; i < pool.length; i++) {
            if (file.get(pool[i]) == METHOD && nameOf(file, pool, pool[i] + 1).equals(RUNNER)
                && nameOf(file, pool, pool[i] + 3).equals("run")) {
                return i;
            }
        }
        return 0;
    }

    /** The name of the class or member whose index stands at that offset. */
    private static String nameOf(ByteBuffer file, int[] pool, int offset) {
        int text = pool[file.getChar(pool[file.getChar(offset)] + 1)];
        return new String(file.array(), text + 3, file.getChar(text + 1), ISO_8859_1);
    }

    /** Six constants, the first of which stands for Junit4.run. */
    private static byte[] newConstants(int first) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.write(ByteBuffer.allocate(13)
                .put((byte) METHOD).putChar((char) (first + 1)).putChar((char) (first + 2))
                .put((byte) CLASS).putChar((char) (first + 3))
                .put((byte) NAME_TYPE).putChar((char) (first + 4)).putChar((char) (first + 5))
                .array());
            for (String text : new String[] {
                "org/junit/sooner/Junit4", "run", "(L" + RUNNER + ";" + NOTIFIER + ")V"}) {
                out.write(UTF8);
                out.writeUTF(text);
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }
}
