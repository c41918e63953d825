"""The explorer on a pseudo-terminal, and what it shows there."""
import fcntl
import functools
import os
import re
import select
import signal
import struct
import subprocess
import termios

import pyte
from project import SOONER, WAIT_SECONDS

# The program answers this byte with SOONER_IDLE_MARK when idle: see src/tui/widgets/terminal.h.
IDLE = b"\x1e"
KEYS = {
    "Enter": "\r", "Tab": "\t", "Shift-Tab": "\x1b[Z", "Esc": "\x1b", "Space": " ",
    "Backspace": "\x7f", "Up": "\x1bOA", "Down": "\x1bOB", "Right": "\x1bOC", "Left": "\x1bOD",
    "Home": "\x1bOH", "End": "\x1bOF", "PgUp": "\x1b[5~", "PgDn": "\x1b[6~",
    **{f"Ctrl-{chr(code + 64)}": chr(code) for code in range(1, 27)},
}
LEFT_EDGES, RIGHT_EDGES = "┌┏+", "┐┓+"


@functools.cache
def narrow_cells(text, attributes):
    """A cell for each character, or None if one of them does not take exactly one column."""
    if any(pyte.screens.wcwidth(character) != 1 for character in text):
        return None
    return [attributes._replace(data=character) for character in text]


class Xterm(pyte.Screen):
    """Adds what curses sends to an xterm and pyte lacks."""

    def draw(self, data):
        self.last_character = data[-1]
        # pyte builds each cell anew, which would take most of a test's time.
        cursor = self.cursor
        charset = self.g1_charset if self.charset else self.g0_charset
        cells = narrow_cells(data.translate(charset), cursor.attrs)
        if cells and cursor.x + len(cells) <= self.columns and pyte.modes.IRM not in self.mode:
            self.buffer[cursor.y].update(enumerate(cells, cursor.x))
            cursor.x += len(cells)
        else:
            super().draw(data)

    def repeat(self, count=1):
        self.draw(self.last_character * count)

    def scroll(self, count, edge, move):
        row = self.cursor.y
        self.cursor.y = (self.margins or (0, self.lines - 1))[edge]
        for _ in range(count or 1):
            move()
        self.cursor.y = row

    def scroll_up(self, count=1):
        self.scroll(count, 1, self.index)

    def scroll_down(self, count=1):
        self.scroll(count, 0, self.reverse_index)


class XtermStream(pyte.ByteStream):
    csi = {**pyte.ByteStream.csi, "b": "repeat", "S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"repeat", "scroll_up", "scroll_down"}


class Explorer:
    """Use it in a with statement, which at its end quits and demands exit status 0."""

    def __init__(self, project, *args, size=(80, 24), env=(), launcher=(), wait=True):
        self.master, self.slave = os.openpty()
        self.screen = Xterm(*size)
        self.stream = XtermStream(self.screen)
        self.output = b""
        self.set_size(*size)
        self.modes = termios.tcgetattr(self.slave)
        variables = {key: value for key, value in project.env.items()
                     if key not in ("LINES", "COLUMNS", "ESCDELAY")}
        variables.update({"TERM": "xterm-256color", "SOONER_IDLE_MARK": IDLE.decode(),
                          "VISUAL": "true", **dict(env)})
        self.errors = project.outside / f"errors-{os.path.basename(os.ttyname(self.slave))}"
        with open(self.errors, "w") as errors:
            self.process = subprocess.Popen(
                [*launcher, SOONER, *map(str, args)], cwd=project.path, env=variables,
                stdin=self.slave, stdout=self.slave, stderr=self.slave if launcher else errors,
                start_new_session=True, preexec_fn=self.take_terminal)
        self.exit_notice = os.pidfd_open(self.process.pid)
        if wait:
            self.read_until(b"\x1b[?1049h")
            self.read_until(b"sooner")
            self.press()

    @staticmethod
    def take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        # A test run in the background inherits some of these as ignored.
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
            signal.signal(number, signal.SIG_DFL)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        try:
            if kind is None and self.process.returncode is None:
                self.press("Esc")
                self.send("Q")
                assert self.finish() == 0, self.errors.read_text(errors="replace")
        finally:
            if self.process.poll() is None:
                self.process.kill()
                self.process.wait()
            for file in (self.master, self.slave, self.exit_notice):
                if file is not None:
                    os.close(file)

    def read(self):
        """Takes in more output. False once the program has ended and all of it is read."""
        files = [file for file in (self.master, self.exit_notice) if file is not None]
        ready = select.select(files, [], [], WAIT_SECONDS)[0]
        assert ready, "the program hangs:\n" + self.text
        if self.master not in ready:
            return False
        data = os.read(self.master, 1 << 16)
        self.output += data
        self.stream.feed(data.replace(IDLE, b""))
        return True

    def read_until(self, wanted, start=0):
        while wanted not in self.output[start:]:
            assert self.read(), f"the program ended:\n{self.errors.read_text(errors='replace')}"

    def send(self, *keys):
        """Each is the name of a key, or text to type. Does not wait."""
        os.write(self.master, "".join(KEYS.get(key, key) for key in keys).encode())

    def press(self, *keys):
        """Sends keys, waits until the program is idle, and returns the screen's text."""
        start = len(self.output)
        self.send(*keys, IDLE.decode())
        self.read_until(IDLE, start)
        return self.text

    def send_until(self, wanted, *keys):
        """Sends keys while the program is busy, and waits until the screen shows a text."""
        self.send(*keys)
        while wanted not in self.text:
            assert self.read(), f"the program ended:\n{self.errors.read_text(errors='replace')}"

    def click(self, text, button=0):
        row = next(number for number, line in enumerate(self.lines) if text in line)
        event = f"\x1b[<{button};{self.lines[row].index(text) + 1};{row + 1}"
        return self.press(event + "M", event + "m" if button < 64 else "")

    def set_size(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def resize(self, columns, rows):
        self.set_size(columns, rows)
        return self.press()

    def hang_up(self):
        os.close(self.master)
        self.master = None

    def finish(self):
        """Waits for the program to end, and returns its status."""
        while self.read():
            pass
        return self.process.wait()

    @property
    def is_restored(self):
        """Whether the modes, the main screen and the cursor are back, and the mouse is let go."""
        def is_off(on, off):
            return self.output.rfind(off) >= self.output.rfind(on)

        return (termios.tcgetattr(self.slave) == self.modes and not self.screen.cursor.hidden
                and is_off(b"\x1b[?1049h", b"\x1b[?1049l") and is_off(b"1000h", b"1000l"))

    @property
    def lines(self):
        """A character for each column, so a wide one is followed by a space."""
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        columns, blank = range(self.screen.columns), self.screen.default_char
        return ["".join([row.get(x, blank).data[:1] or " " for x in columns]) for row in rows]

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    @property
    def status(self):
        return self.lines[-2].strip()

    def cells(self):
        return [cell for row in self.screen.buffer.values() for cell in row.values()]

    def pane(self, title):
        """The rows of the pane whose title starts so, from its top border to its bottom one."""
        lines = self.lines
        for top, line in enumerate(lines):
            found = re.search(f"[{LEFT_EDGES}] {re.escape(title)}[^{RIGHT_EDGES}]*.", line)
            if found:
                bottom = next(y for y in range(top + 1, len(lines))
                              if lines[y][found.start()] in "└┗+")
                return [row[found.start() + 1:found.end() - 1] for row in lines[top:bottom + 1]]
        raise AssertionError(f"no pane '{title}' in:\n{self.text}")

    def selected(self, title):
        """The row under the cursor of a pane."""
        return next(row[1:].strip() for row in self.pane(title)[1:] if row[0] in "›>")
