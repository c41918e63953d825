"""automake, beside "make check"."""
import re

from conformance import Native

PLAIN_ONLY = True
CONFIGURE = """AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
AM_CONDITIONAL([NEVER], [false])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
BROKEN = {"fails.sh": "./leave 1", "crashes.sh": "kill -KILL $$", "hard-error.sh": "./leave 99"}
SCRIPTS = {"passes.sh": "./leave 0", "skipped.sh": "./leave 77", "known-bug.sh": "./leave 1",
           "fixed-bug.sh": "./leave 0", "cases/size-1.sh": "./leave 0",
           "odd+name,@2.sh": "./leave 0", **BROKEN}
MAKEFILE = f"""check_PROGRAMS = leave
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = sh
TESTS = {" ".join(SCRIPTS)}
XFAIL_TESTS = known-bug.sh fixed-bug.sh
if NEVER
TESTS += disabled.sh
endif
"""
PROGRAM = "#include <stdlib.h>\nint main(int count, char **words) { return atoi(words[1]); }\n"
VERDICTS = {"PASS": "pass", "XFAIL": "skip", "SKIP": "skip", "FAIL": "fail", "XPASS": "fail",
            "ERROR": "fail"}


def prepare(project):
    project.commit({"configure.ac": CONFIGURE, "Makefile.am": MAKEFILE, "leave.c": PROGRAM,
                    "disabled.sh": "exit 1", **SCRIPTS})
    project.write({".git/info/exclude": "*\n"})
    project.call("autoreconf", "--install")
    project.call("./configure", "CFLAGS=-O0 --coverage")


def native(project):
    done = project.call("make", "check", status=None)
    results = re.findall(rf"^({'|'.join(VERDICTS)}): (\S+\.sh)$", done.stdout, re.MULTILINE)
    return Native({name: VERDICTS[word] for word, name in results}, done.returncode)


def mend(project):
    project.write({**dict.fromkeys(BROKEN, "./leave 0"), "fixed-bug.sh": "./leave 1"})
