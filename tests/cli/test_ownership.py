"""safe.directory. Each case is also put to git, which must agree if it is new enough."""
import os
import pwd
import re
import shlex
import shutil
import sys

import pytest
from project import SOONER, Project

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
OTHER = pwd.getpwnam("nobody").pw_uid


@pytest.fixture
def own(tmp_path):
    made = Project(tmp_path / "shared/it's here", tmp_path)
    made.git("init", "-q")
    made.commit({"sub/a.py": "A = 1\n"})
    made.commit({"sub/a.py": "A = 2\n"})
    return made


@pytest.fixture
def theirs(own):
    own.call("chown", "-R", OTHER, own.path)
    return own


def opens(project, cwd=None, since_git=()):
    done = project.sooner("churn", "HEAD~..HEAD", status=None, cwd=cwd)
    assert done.returncode == 0 or "belongs to another user" in done.stderr
    if tuple(map(int, re.findall(r"\d+", project.git("--version")))) >= since_git:
        by_git = project.call("git", "rev-parse", "HEAD", status=None, cwd=cwd)
        assert (by_git.returncode == 0) == (done.returncode == 0)
    return done.returncode == 0


def write_list(project, name, *entries):
    path = project.outside / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("[safe]\n" + "".join(f"directory = {entry}\n" for entry in entries))
    return str(path)


def follow_remedy(project, cwd):
    assert not opens(project, cwd)
    remedy = project.sooner("churn", status=3, cwd=cwd).stderr.splitlines()[-1]
    command = shlex.split(remedy[remedy.index("git config"):])
    project.call(*command, cwd=project.outside)
    assert opens(project, cwd)
    return command[-1]


@pytest.mark.parametrize("given", [".", ".git"])
def test_the_remedy_opens_a_refused_repository(own, given):
    shutil.chown(own.path / given, OTHER)
    assert follow_remedy(own, own.path / "sub") == str(own.path)


@pytest.mark.parametrize("given",
                         ["linked", "linked/.git", "shared/it's here/.git/worktrees/linked"])
def test_a_linked_work_tree_is_listed_by_its_own_path(own, given):
    linked = own.outside / "linked"
    own.git("worktree", "add", "-q", linked)
    shutil.chown(own.outside / given, OTHER)
    write_list(own, ".gitconfig", own.path)
    assert follow_remedy(own, linked / "sub") == str(linked)


def test_a_bare_repository_is_listed_by_its_git_folder(own):
    bare = own.outside / "bare.git"
    own.git("clone", "-q", "--bare", ".", bare)
    shutil.chown(bare, OTHER)
    assert follow_remedy(own, bare / "refs") == str(bare)


def test_a_repository_cannot_list_itself(own):
    own.git("config", "safe.directory", "*")
    own.git("config", "core.worktree", own.outside)
    write_list(own, ".gitconfig", own.outside)
    own.call("chown", "-R", OTHER, own.path)
    assert not opens(own)


@pytest.mark.parametrize("entries, expected", [
    (["*"], True), (["~/shared/it's here"], True), (["/", "~/shared", "~/shared/it"], False),
    (["*", ""], False), (["", "*", "/elsewhere"], True),
])
def test_entries(theirs, entries, expected):
    write_list(theirs, ".gitconfig", *entries)
    assert opens(theirs) == expected


@pytest.mark.parametrize("entry, expected", [
    ("~/shared/*", True), ("/*", True), ("~/link/*", True), ("~/link/it's here/", True),
    ("~/share/*", False), ("~/shared/it's here/*", False), ("~/sha*", False), ("/absent/*", False),
    (".", True), ("../it's here", False),
])
def test_entries_that_only_newer_versions_of_git_know(theirs, entry, expected):
    (theirs.outside / "link").symlink_to("shared")
    (theirs.outside / "share").mkdir()
    write_list(theirs, ".gitconfig", entry)
    assert opens(theirs, since_git=(2, 47)) == expected


def test_each_source_overrides_those_before_it(theirs):
    theirs.env["GIT_CONFIG_SYSTEM"] = write_list(theirs, "system", "*")
    assert not opens(theirs)
    theirs.env["GIT_CONFIG_NOSYSTEM"] = "false"
    assert opens(theirs)
    write_list(theirs, ".config/git/config", "")
    assert not opens(theirs)
    write_list(theirs, ".gitconfig", "*")
    assert opens(theirs)
    theirs.env["GIT_CONFIG_GLOBAL"] = write_list(theirs, "global", "")
    assert not opens(theirs)
    theirs.env.update(GIT_CONFIG_COUNT="2", GIT_CONFIG_KEY_0="a.b", GIT_CONFIG_VALUE_0="",
                      GIT_CONFIG_KEY_1="Safe.Directory", GIT_CONFIG_VALUE_1=str(theirs.path))
    assert opens(theirs)
    theirs.env["GIT_CONFIG_PARAMETERS"] = "'safe.directory'=''"
    assert not opens(theirs)


def test_an_included_file_counts(theirs):
    theirs.report(".gitconfig", f"[include]\npath = {write_list(theirs, 'included', '*')}\n")
    assert opens(theirs, since_git=(2, 40))


def test_git_passes_on_its_c_option(theirs):
    alias = f"alias.churn=!{shlex.quote(SOONER)} churn"
    theirs.call("git", "-c", alias, "churn", status=3)
    theirs.call("git", "-c", alias, "-c", f"safe.directory={theirs.path}", "churn")


def test_sudo_keeps_the_callers_repositories(theirs):
    theirs.env["SUDO_UID"] = str(OTHER - 1)
    assert not opens(theirs)
    theirs.env["SUDO_UID"] = str(OTHER)
    assert opens(theirs)


def test_an_earlier_commit_of_a_listed_repository_can_be_checked_out(own):
    own.commit({"test_a.py": "from sub import a\n\n\ndef test_a():\n    assert a.A\n"}, tag="v1")
    own.commit({"sub/a.py": "A = 3\n"})
    own.call("chown", "-R", OTHER, own.path)
    write_list(own, ".gitconfig", own.path)
    own.sooner("collect", "--tags", "1", "--", sys.executable, "-m", "pytest")
    assert own.ids("v1..HEAD") == ["test_a.py::test_a"]
