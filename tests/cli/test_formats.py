"""The readers as `sooner import --dry-run` shows them."""
import gzip
import resource

import pytest
from project import ROOT, SOONER

SAMPLES = ROOT / "tests" / "fixtures" / "formats"
COVERAGE = ("tests", "files_hit", "covered_lines", "test_line_pairs")
RESULTS = ("tests", "passed", "failed", "skipped", "flaky")
COUNTS = {
    "lcov/two-tests.info": (COVERAGE, 2, 2, 5, 6),
    "coveragepy/arcs.gz": (COVERAGE, 2, 1, 4, 4),
    "coveragepy-json/contexts.json": (COVERAGE, 2, 1, 4, 4),
    "gcov/two-objects.json": (COVERAGE, 0, 2, 5, 0),
    "jacoco/grouped.xml": (COVERAGE, 0, 1, 1, 0),
    "cobertura/methods.xml": (COVERAGE, 0, 1, 2, 0),
    "go-cover/set.out": (COVERAGE, 0, 1, 3, 0),
    "teamscale/two-tests.json": (COVERAGE, 2, 2, 5, 5),
    "junit/dialects.xml": (RESULTS, 8, 3, 3, 2, 1),
    "tap/nested.tap": (RESULTS, 5, 3, 1, 1, 0),
    "trs/points.trs": (RESULTS, 2, 1, 0, 1, 0),
    "go-test/subtests.json": (RESULTS, 4, 1, 2, 1, 0),
    "history/spreadsheet.csv": (RESULTS, 2, 1, 0, 1, 0),
}


def counted(folder, *args):
    return folder.json(*args, "--dry-run")["files"][0]


@pytest.mark.parametrize("sample", COUNTS)
def test_a_format_is_told_by_content_and_may_be_gzipped(folder, sample):
    members, *wanted = COUNTS[sample]
    content = (SAMPLES / sample).read_bytes()
    if sample.endswith(".gz"):
        content = gzip.decompress(content)
    for saved in content, gzip.compress(content):
        got = counted(folder, "import", folder.report("report", saved))
        assert got["format"] == sample.split("/")[0]
        assert [got[member] for member in members] == wanted


def test_a_cut_off_file_is_named_with_the_place_and_the_remedy(folder):
    path = folder.report("cut.info", "TN:t\nSF:a.c\nDA:1,1\n")
    message = folder.sooner("import", "--dry-run", path, status=3).stderr
    assert "cut.info, line 3: the last end_of_record is missing" in message
    assert "copy it again" in message


def test_columns_are_mapped_by_a_setting(folder):
    path = folder.report("runs.csv", "Night;Check;Went\n1;a;fail\n")
    assert "import.column" in folder.sooner("import", "--dry-run", path, status=3).stderr
    mappings = [word for pair in ("cycle=Night", "test=Check", "verdict=Went")
                for word in ("--set", f"import.column={pair}")]
    assert counted(folder, *mappings, "import", path)["failed"] == 1


def test_warnings_reach_the_user(folder):
    path = folder.report("short.tap", "1..2\nok 1\n")
    assert "do not match a plan" in folder.sooner("import", "--dry-run", path).stderr


def cap_memory():
    """AddressSanitizer reserves terabytes of address space, and cannot start under a cap."""
    with open(SOONER, "rb") as program:
        if b"__asan_init" in program.read():
            return None
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    return f'<!DOCTYPE testsuite [<!ENTITY e0 "ha">{entities}]><testsuite name="&e12;"/>'


@pytest.mark.parametrize("make, cause", [
    (lambda: gzip.compress(b"<testsuite>") + gzip.compress(b" " * (1 << 22)) * 1000, "500 times"),
    (lambda: b"SF:" + b"a" * (33 << 20), "32 MB"),
    (lambda: b'{"gcc_version": [' + b"{}," * 7_000_000, "2048 MB"),
    (lambda: b"<testsuite>" * 1_000_000, "limit of 256"),
    (lambda: b"SF:a\nDA:4000000000,1\nend_of_record\n", "2000000"),
    (laughs, "entities are never expanded"),
], ids=["gzip", "line", "tree", "nesting", "line-number", "entities"])
def test_input_past_a_limit_is_refused_in_little_memory(folder, make, cause):
    path = folder.report("report", make())
    done = folder.sooner("import", "--dry-run", path, status=3, preexec_fn=cap_memory())
    assert cause in done.stderr
