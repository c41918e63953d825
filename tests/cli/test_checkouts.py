"""Submodules, filters and attributes, in the work tree and in temporary checkouts."""
import os
import shutil

import pytest
from project import Project

# The only test copies the checkout to where we can look at it.
SETTINGS = """[runner]
list = echo copy
run = sh copy.sh
report = $SOONER_OUT/lcov.info
"""
COPY = """rm -rf "$HOME/seen"; cp -a . "$HOME/seen"
printf 'SF:lib.py\\nDA:1,1\\nend_of_record\\n' >"$SOONER_OUT/lcov.info"
"""


@pytest.fixture
def top(project):
    project.git("config", "--global", "protocol.file.allow", "always")
    project.commit({".sooner": SETTINGS, "copy.sh": COPY, "lib.py": "x = 1\n"})
    return project


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def users_files(project):
    """All but our database, and Git LFS's own store."""
    return {path: content for path, content in files_of(project.path).items()
            if not {"sooner", "lfs"} & set(path.split("/"))}


def check_out(project, revision="HEAD"):
    """The files that the tests see, and the notes."""
    before = users_files(project)
    notes = project.sooner("collect", "--again", "--at", revision).stderr
    assert users_files(project) == before
    return files_of(project.outside / "seen"), notes


def changed(project):
    before = users_files(project)
    report = project.json("churn", "HEAD")
    assert users_files(project) == before
    return sorted([*report["other_files"], *(file["path"] for file in report["files"])])


def touch(project, *paths):
    for path in paths:
        os.utime(project.path / path, (1, 1))


def library(top, name, files):
    made = Project(top.outside / name, top.outside)
    made.git("init", "-q", "-b", "main")
    made.commit(files)
    return made


def add_submodule(parent, child, path):
    parent.git("submodule", "add", "-q", child.path, path)
    parent.git("submodule", "update", "-q", "--init", "--recursive")
    parent.commit({})


def clone(top, *options):
    top.git("clone", "-q", *options, f"file://{top.path}", top.outside / "clone")
    return Project(top.outside / "clone", top.outside)


def track_with_lfs(project):
    project.git("lfs", "install", "--skip-repo")
    project.commit({".gitattributes": "*.dat filter=lfs -text\n", "table.dat": "first"})


@pytest.fixture
def nested(top):
    outer = library(top, "outer", {"outer.txt": "1"})
    add_submodule(outer, library(top, "inner", {"inner.txt": "deep"}), "in ner")
    add_submodule(top, outer, "third/outer")
    top.git("tag", "v1")
    return top


def test_submodules_are_at_their_recorded_commits(nested):
    outer = Project(nested.path / "third/outer", nested.outside)
    outer.commit({"outer.txt": "2"})
    nested.commit({})
    outer.write({"outer.txt": "uncommitted"})
    for revision, text in ("v1", b"1"), ("HEAD", b"2"):
        files, notes = check_out(nested, revision)
        assert files["third/outer/outer.txt"] == text
        assert files["third/outer/in ner/inner.txt"] == b"deep"
        assert "submodule" not in notes


def test_a_removed_submodule_is_still_found_also_from_a_linked_worktree(nested):
    nested.git("rm", "-q", "third/outer")
    nested.commit({})
    nested.git("worktree", "add", "-q", "--detach", "../linked")
    for place in nested, Project(nested.outside / "linked", nested.outside):
        assert check_out(place, "v1")[0]["third/outer/in ner/inner.txt"] == b"deep"


def test_a_submodule_with_its_git_folder_inside_is_found(top):
    top.git("clone", "-q", library(top, "data", {"data.txt": "1"}).path, "data")
    top.git("submodule", "add", "./data", "data")
    top.commit({})
    assert (top.path / "data/.git").is_dir()
    assert check_out(top)[0]["data/data.txt"] == b"1"


@pytest.mark.parametrize("options", [[], ["--bare"]])
def test_a_submodule_that_the_clone_lacks_is_empty_and_named(nested, options):
    copy = clone(nested, *options)
    assert "submodule third/outer is empty" in check_out(copy)[1]
    assert list((nested.outside / "seen/third/outer").iterdir()) == []
    assert changed(copy) == []


def test_a_submodule_changes_with_its_tracked_files(top):
    data = library(top, "data", {})
    track_with_lfs(data)
    add_submodule(top, data, "data")
    touch(top, "data/table.dat")
    top.write({"data/built.o": ""})
    assert changed(top) == []
    assert check_out(top)[0]["data/table.dat"] == b"first"
    top.write({"data/table.dat": "other"})
    assert changed(top) == ["data"]
    top.git("config", "submodule.data.ignore", "dirty")
    assert changed(top) == []


def test_lfs_files_have_their_content(top):
    track_with_lfs(top)
    top.commit({"table.dat": "second"})
    shutil.rmtree(top.path / ".git/hooks")
    touch(top, "table.dat")
    assert changed(top) == []
    assert check_out(top, "HEAD~")[0]["table.dat"] == b"first"
    top.write({"table.dat": "secont"})
    assert changed(top) == ["table.dat"]


def test_lfs_content_is_never_fetched(top):
    track_with_lfs(top)
    top.commit({"table.dat": "second"})
    copy = clone(top)
    assert check_out(copy)[0]["table.dat"] == b"second"
    files, notes = check_out(copy, "HEAD~")
    assert files["table.dat"].startswith(b"version ")
    assert "such as table.dat; run 'git lfs fetch" in notes


def test_a_partial_clone_fetches_nothing(top):
    top.commit({"lib.py": "x = 2\n"})
    top.git("config", "uploadpack.allowFilter", "true")
    partial = clone(top, "--filter=blob:none")
    assert "partial clone" in partial.sooner("collect", "--at", "HEAD~", status=3).stderr


def test_filters_and_attributes_are_those_of_the_commit(top):
    for way in "clean", "smudge":
        top.git("config", f"filter.rot.{way}", "tr a-z n-za-m")
    expected = {"a b.rot": b"plain\n", "x.bat": b"a\r\n", "x.wide": "é\n".encode("utf-16-le"),
                "kept.txt": b"$Format:%H$\n"}
    top.commit({**expected, ".gitattributes": "*.rot filter=rot\n*.bat eol=crlf\n"
                "*.wide working-tree-encoding=UTF-16LE\nkept.txt export-ignore export-subst\n"})
    touch(top, *expected)
    assert changed(top) == []
    top.commit({".gitattributes": None})
    assert expected.items() <= check_out(top, "HEAD~")[0].items()


def test_a_filter_that_fails_is_reported(top):
    top.commit({".gitattributes": "*.txt filter=broken\n", "a.txt": "a"})
    top.git("config", "filter.broken.smudge", "false")
    assert "may be incomplete" in check_out(top)[1]
    top.git("config", "filter.broken.required", "true")
    assert "cannot check out" in top.sooner("collect", "--again", "--at", "HEAD", status=3).stderr


def test_a_sparse_checkout_is_filled_and_no_hook_runs(top):
    track_with_lfs(top)
    top.commit({"far/away.txt": "far"})
    top.git("sparse-checkout", "set", "--sparse-index", "near")
    hook = top.path / ".git/hooks/post-index-change"
    hook.write_text('#!/bin/sh\ntouch "$HOME/hooked"\n')
    hook.chmod(0o755)
    top.git("config", "core.fsmonitor", hook)
    top.env["GIT_INDEX_FILE"] = ".git/index"
    touch(top, "table.dat")
    assert changed(top) == []
    assert check_out(top)[0]["far/away.txt"] == b"far"
    assert not (top.outside / "hooked").exists()


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
@pytest.mark.parametrize("index", ["--split-index", "--no-split-index"])
def test_files_that_git_is_told_to_overlook(top, mark, index):
    top.git("update-index", index, mark, "lib.py", "copy.sh")
    top.write({"lib.py": "x = 22\n", "copy.sh": None})
    assert changed(top) == []


def test_git_is_needed_only_for_filters(top):
    tools = top.outside / "bin"
    tools.mkdir()
    for tool in "sh", "rm", "cp":
        (tools / tool).symlink_to(shutil.which(tool))
    top.env["PATH"] = str(tools)
    files, notes = check_out(top)
    assert files["lib.py"] == b"x = 1\n" and "git is not installed" in notes

    (tools / "git").write_text('#!/bin/sh\n: >"$HOME/asked"\n')
    (tools / "git").chmod(0o755)
    top.write({"lib.py": "x = 22\n"})
    assert changed(top) == ["lib.py"]
    assert not (top.outside / "asked").exists()
