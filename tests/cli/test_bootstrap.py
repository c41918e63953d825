"""What ./bootstrap says on other systems, which stand-ins for their programs imitate."""
import shutil

import pytest
from project import ROOT


def advice(folder, system, manager, lacking):
    programs = folder.outside / "bin"
    programs.mkdir()
    for name in "cat cmp cut dirname grep sed tr".split():
        (programs / name).symlink_to(shutil.which(name))
    stand_ins = {
        "uname": f"echo {system}", "id": "echo 1000", manager: "echo /opt/homebrew",
        "pkg-config": f'case "$PKG_CONFIG_PATH $2" in {lacking}) exit 1; esac',
        "cc": "! grep csv.h", **dict.fromkeys(("make", "autoconf", "automake", "npm"), ""),
    }
    for name, script in stand_ins.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    folder.env.update(PATH=str(programs), CC="cc")
    return folder.call(ROOT / "bootstrap", status=1).stderr


@pytest.mark.parametrize("system, manager, expected", [
    ("Darwin", "brew", "  brew install ncurses libgit2 libcsv\n"),
    ("Linux", "dnf", "  sudo dnf install ncurses-devel libgit2-devel libcsv-devel\n"),
    ("Linux", "apk", "(on Debian: libcsv-dev)\n  sudo apk add ncurses-dev libgit2-dev\n"),
    ("FreeBSD", "pkg", "libncurses-dev libgit2-dev libcsv-dev\n"),
])
def test_missing_packages_are_named(folder, system, manager, expected):
    assert advice(folder, system, manager, '*" ncursesw"* | *" libgit2"').endswith(expected)


def test_homebrews_own_folder_for_ncurses_is_searched(folder):
    only_there = '*/opt/homebrew/opt/ncurses/lib/pkgconfig*) ;; *" ncursesw"*'
    assert advice(folder, "Darwin", "brew", only_there).endswith("  brew install libcsv\n")


def test_every_package_of_a_build_has_its_other_names():
    def rows(name):
        lines = (ROOT / "build-aux" / name).read_text().splitlines()
        return [line.split() for line in lines if not line.startswith("#")]

    needed = {row[1] for row in rows("packages") if row[0] == "build"}
    assert needed <= {row[0] for row in rows("package-names") if len(row) == 4}
