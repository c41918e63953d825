"""The generic runner, whose native command is a loop over its list."""
from conformance import Native

SETTINGS = """[runner]
list = ls cases
run = sh run.sh
report = $SOONER_OUT/lcov.info
"""
RUN = """if [ -n "$SOONER_OUT" ]; then
    printf 'SF:lib.py\\nDA:1,1\\nend_of_record\\n' >"$SOONER_OUT/lcov.info"
fi
. "./cases/$1"
"""
BROKEN = {"fails": "exit 1", "crashes": "kill -KILL $$"}
CASES = {"passes": "true", "skipped": "exit 77", "size[1]": "true", "size[2]": "true",
         "it's \"odd\" $x * \u00e9": "true", "-v": "true", **BROKEN}


def prepare(project):
    project.commit({".sooner": SETTINGS, "run.sh": RUN, "lib.py": "x = 1\n",
                    **{f"cases/{name}": script for name, script in CASES.items()}})


def native(project):
    statuses = {name: project.call("sh", "run.sh", name, status=None).returncode
                for name in project.call("ls", "cases").stdout.splitlines()}
    verdicts = {name: {0: "pass", 77: "skip"}.get(status, "fail")
                for name, status in statuses.items()}
    return Native(verdicts, int("fail" in verdicts.values()))


def mend(project):
    project.write({f"cases/{name}": "true" for name in BROKEN})
