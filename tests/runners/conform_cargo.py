"""cargo, on a workspace with unit, integration and doc tests, and a custom harness."""
import os
import re
from pathlib import Path

from conformance import Native, copy_project

OPTIONS = ["--no-fail-fast", "--features", "extra"]
ARGUMENTS = ["--", "cargo", "test", *OPTIONS]
BROKEN = """#[test] fn fails() { panic!("no") }
#[test] #[should_panic] fn fails_to_panic() {}
#[test] fn zz_crashes() { std::process::abort() }
"""
PROGRAMS = {"my_shapes": "my-shapes", "inner": "inner"}
VERDICTS = {"ok": "pass", "ignored": "skip", "FAILED": "fail", "": "fail"}


def prepare(project, broken=BROKEN):
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    copy_project(project, "rust", {".gitignore": "/target\nCargo.lock\n", "tests/bad.rs": broken})


def native(project):
    # One thread, so that the crash, which is last by name, takes no other verdict with it.
    done = project.call("sh", "-c", 'RUST_TEST_THREADS=1 cargo test "$@" 2>&1', "sh", *OPTIONS,
                        status=None)
    verdicts = {}
    for part in re.split(r"^ +(?=Running|Doc-tests)", done.stdout, flags=re.M)[1:]:
        crate = re.search(r"deps/(\w+)-|Doc-tests", part)[1]
        program = PROGRAMS.get(crate, f"my-shapes::{crate or 'doc/my_shapes'}")
        if crate in (None, "custom"):
            verdicts[program] = "fail" if "test failed" in part else "pass"
        for name, word in re.findall(r"^test (\S+)(?: - should panic)? \.\.\. (ok|ignored|FAILED|)",
                                     part, flags=re.M):
            verdicts[f"{program}#{name}"] = VERDICTS[word]
    return Native(verdicts, done.returncode)


def mend(project):
    project.write({"tests/bad.rs": ""})
