"""Holds the source to the table of parts in src/README."""
import collections
import os
import re

import pytest
from project import ROOT

SOURCE = ROOT / "src"
HEADERS = ROOT / "include/sooner"
LIBRARIES = {
    "curses.h": ("tui/",), "tree_sitter/": ("syntax/",), "git2": ("repo/",),
    "sqlite3.h": ("store/", "formats/coveragepy.c"),
}
# .ci/lint refuses the functions that POSIX lacks. These are what it cannot see.
SYSTEM_HEADERS = """
    assert cpuid ctype dirent errno fcntl float fnmatch ftw glob iconv inttypes langinfo limits
    locale math poll pthread regex setjmp signal spawn stdalign stdarg stdatomic stdbool stddef
    stdint stdio stdlib string strings sys/file sys/ioctl sys/mman sys/resource sys/select sys/stat
    sys/types sys/wait termios time unistd wchar wctype wordexp
    csv curses expat git2 git2/sys/repository jansson md5 sqlite3 term tree_sitter/api xxhash zlib
""".split()
DIFFERS_BY_SYSTEM = (r'"/proc|"/sys/|<libproc|<mach-o|ru_maxrss|\b(pthread_create|pthread_barrier|'
                     r'pthread_spin|pthread_condattr_setclock|pthread_mutex_timedlock|sem_init|'
                     r'clock_nanosleep|timer_create|fdatasync|posix_fadvise|posix_fallocate)\w*\(')
SEPARATE_VIEWS = {"tui/learn", "tui/compare", "tui/churn", "tui/triage", "tui/history"}


def parts():
    """{part: its public headers}, from the top down."""
    titles, *rows = re.search(r"(?s)  Part .*?\n\n", (SOURCE / "README").read_text())[0].split("\n")
    headers = {}
    for row in filter(None, rows):
        name = row[:titles.index("Job")].strip() or list(headers)[-1]
        headers.setdefault(name, []).extend(row[titles.index("Headers"):].split())
    return headers


def files_of(part):
    return [*(SOURCE / part).glob("*.[ch]"), *(HEADERS / f"{name}.h" for name in parts()[part])]


def includes(path):
    return re.findall(r'^#include ([<"])(.*)[">]', path.read_text(), re.MULTILINE)


def test_the_table_has_every_part_and_header():
    assert set(parts()) == {str(path.parent.relative_to(SOURCE)) for path in SOURCE.rglob("*.[ch]")}
    assert sorted(sum(parts().values(), [])) == sorted(path.stem for path in HEADERS.rglob("*.h"))


@pytest.mark.parametrize("part", parts())
def test_a_part_uses_only_those_below_it(part):
    names = list(parts())
    below = set(names[names.index(part):])
    if part in SEPARATE_VIEWS:
        below -= SEPARATE_VIEWS - {part}
    public = {f"sooner/{header}.h" for name in below for header in parts()[name]}
    # Only the explorer's parts, which have no public headers, reach into each other's folders.
    folders = {"", *(name for name in below if name.startswith("tui/") and part.startswith("tui"))}
    assert files_of(part)
    for path in files_of(part):
        for quote, name in includes(path):
            assert quote == "<" or name in public or os.path.dirname(name) in folders, (path, name)
            for library, places in LIBRARIES.items():
                assert library not in name or f"{part}/{path.name}".startswith(places), path


def test_what_differs_by_system_stays_in_three_files():
    homes = {SOURCE / "base" / name for name in ("process_table.c", "program.c", "threads.c")}
    for path in {*SOURCE.rglob("*.[ch]"), *HEADERS.glob("*.h")} - homes:
        assert not re.search(DIFFERS_BY_SYSTEM, path.read_text()), path
        for quote, name in includes(path):
            assert quote == '"' or name.removesuffix(".h") in SYSTEM_HEADERS, path


def test_a_type_name_has_one_meaning():
    places = collections.defaultdict(list)
    for part in parts():
        for path in files_of(part):
            for name in re.findall(r"\b(?:struct|enum|union) (\w+) \{", path.read_text()):
                places[name].append(str(path.relative_to(ROOT)))
    assert len(places) > 100
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
