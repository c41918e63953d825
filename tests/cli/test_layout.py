"""Holds the source to the table of parts in src/README."""
import re

import pytest
from project import ROOT

LIBRARIES = {
    "curses.h": ("tui/",), "tree_sitter/": ("syntax/",), "git2": ("repo/",),
    "sqlite3.h": ("store/", "formats/coveragepy.c"),
}


def parts():
    """{part: its headers}, from the top down."""
    table = (ROOT / "src/README").read_text().split("Headers\n")[1].split("\n\n")[0]
    headers = {}
    for row in table.splitlines():
        name = row[:13].strip() or list(headers)[-1]
        headers.setdefault(name, []).extend(row[69:].split())
    return headers


def includes(path):
    return re.findall(r'^#include [<"](.*)[">]', path.read_text(), re.MULTILINE)


def test_the_table_has_every_part_and_header():
    assert set(parts()) == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    assert sorted(sum(parts().values(), [])) == sorted(
        path.stem for path in (ROOT / "include/sooner").glob("*.h"))


@pytest.mark.parametrize("part", parts())
def test_a_part_uses_only_those_below_it(part):
    names = list(parts())
    allowed = {f"sooner/{h}.h" for below in names[names.index(part):] for h in parts()[below]}
    own_headers = [ROOT / f"include/sooner/{header}.h" for header in parts()[part]]
    for path in [*(ROOT / "src" / part).glob("*.[ch]"), *own_headers]:
        for name in includes(path):
            assert name in allowed or not name.startswith(("sooner/", "..")), path
            for library, places in LIBRARIES.items():
                assert library not in name or f"{part}/{path.name}".startswith(places), path
