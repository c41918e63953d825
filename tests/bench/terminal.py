"""Times a full-screen program on a pseudo-terminal."""
import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from workloads import ENV

ROWS, COLUMNS = 40, 120
IDLE = b"\x1e"


class Terminal:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.since = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], cwd=folder, stdin=slave, stdout=slave, stderr=slave,
            env={**ENV, "SOONER_IDLE_MARK": IDLE.decode()})
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def send(self, keys: bytes) -> "Terminal":
        self.since = time.perf_counter()
        os.write(self.master, keys)
        return self

    def until(self, text: bytes) -> float:
        """Seconds from the start, or the last keys, until the text has been written."""
        seen = b""
        while text not in seen:
            if not select.select([self.master], [], [], 300)[0]:
                raise TimeoutError(seen[-2000:])
            seen += os.read(self.master, 1 << 16)
        return time.perf_counter() - self.since

    def until_quiet(self, pause: float = 0.3) -> float:
        """The same, until the last output before a pause."""
        last = self.since
        while select.select([self.master], [], [], pause)[0]:
            os.read(self.master, 1 << 16)
            last = time.perf_counter()
        return last - self.since

    def press(self, keys: bytes) -> float:
        """For sooner: until it has handled the keys, finished all work and painted."""
        return self.send(keys + IDLE).until(IDLE)
