"""A scratch git repository, and the program run inside it."""
import contextlib
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOONER = os.environ.get("SOONER", str(ROOT / "_build" / "sooner"))
START_TIME = 1700000000
# For one event. It lies below the limit for a whole test in pytest.ini, to give a better message.
WAIT_SECONDS = 120
# By default a sanitizer's report ends the program with 1, which tests of "run" expect.
SANITIZER_OPTIONS = "exitcode=66:halt_on_error=1"


def environment(home):
    """Nothing of the user's own git or sooner settings, and a fixed locale and time zone."""
    hidden = ("GIT_", "XDG_", "LC_", "PYTEST_", "NO_COLOR", "MAKE", "MFLAGS")
    return {
        **{key: value for key, value in os.environ.items() if not key.startswith(hidden)},
        "GOCACHE": str(home.parent / "go-cache"),  # shared: vetting the standard library is slow
        "HOME": str(home), "LC_ALL": "C.UTF-8", "TZ": "UTC", "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.org",
        "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.org",
        "LSAN_OPTIONS": f"print_suppressions=0:suppressions='{ROOT}/tests/support/library-leaks'",
        **dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"), SANITIZER_OPTIONS),
    }


def lcov(tests):
    """A tracefile for {test: {path: lines}}."""
    text = ""
    for test, files in tests.items():
        for path, lines in files.items():
            hits = "".join(f"DA:{line},1\n" for line in lines)
            text += f"TN:{test}\nSF:{path}\n{hits}end_of_record\n"
    return text


def junit(seconds, failing=()):
    """A report for {test: seconds}."""
    cases = "".join(
        f'<testcase name="{test}" classname="{test}" time="{time}">'
        f'{"<failure/>" if test in failing else ""}</testcase>' for test, time in seconds.items())
    return f"<testsuite>{cases}</testsuite>"


class Project:
    """A folder to run in. Reports and HOME lie beside it, in self.outside."""

    def __init__(self, path, outside):
        self.path, self.outside = Path(path), Path(outside)
        self.path.mkdir(parents=True, exist_ok=True)
        self.env = environment(self.outside)
        self.clock = START_TIME

    def call(self, *command, status=0, cwd=None, **options):
        done = subprocess.run([str(word) for word in command], cwd=cwd or self.path, env=self.env,
                              capture_output=True, encoding="utf-8", errors="surrogateescape",
                              **options)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def git(self, *args):
        self.env["GIT_AUTHOR_DATE"] = self.env["GIT_COMMITTER_DATE"] = f"{self.clock} +0000"
        return self.call("git", *args).stdout.strip()

    def write(self, files):
        """Takes {path: text or bytes, or None to delete}."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, tag=None, message="step"):
        self.write(files)
        self.clock += 3600
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        if tag:
            self.git("tag", tag)
        return self.git("rev-parse", "HEAD")

    def report(self, name, content):
        """Writes a file outside the work tree, and returns its path."""
        path = self.outside / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def sooner(self, *args, **options):
        return self.call(SOONER, *args, **options)

    @contextlib.contextmanager
    def background(self, *args, stdout=subprocess.DEVNULL, **options):
        """Starts sooner, and kills it at the end of the block, so that a failed test can end."""
        with subprocess.Popen([SOONER, *args], cwd=self.path, env=self.env, text=True,
                              stdout=stdout, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def json(self, *args, **options):
        return json.loads(self.sooner(*args, "--format", "json", **options).stdout)

    def ids(self, *args):
        return self.sooner("rank", *args, "--format", "ids").stdout.splitlines()
