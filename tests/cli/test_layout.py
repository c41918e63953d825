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
SEPARATE_VIEWS = {"tui/compare", "tui/churn", "tui/triage", "tui/history"}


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


def test_a_type_name_has_one_meaning():
    places = collections.defaultdict(list)
    for part in parts():
        for path in files_of(part):
            for name in re.findall(r"\b(?:struct|enum|union) (\w+) \{", path.read_text()):
                places[name].append(str(path.relative_to(ROOT)))
    assert len(places) > 100
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
