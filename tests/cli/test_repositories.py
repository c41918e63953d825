"""Ranges, and each form that a repository can take."""
import os

import pytest
from calculator import SOURCE, edited
from project import Project, junit, lcov

ADD, TWICE = ("a + b", "a - b"), ("a * 2", "a * 3")


def changed(project, *args, **options):
    return [unit["name"] for unit in project.json("churn", *args, **options)["units"]]


@pytest.fixture
def origin(project):
    project.commit({"lib/calc.c": SOURCE, "far/away.c": "int away(void) { return 1; }\n"}, tag="v1")
    project.commit({"lib/calc.c": edited(ADD)["calc.c"]}, tag="v2")
    project.commit({"lib/calc.c": edited(ADD, TWICE)["calc.c"]})
    return project


def clone(origin, *options):
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", *options, f"file://{origin.path}", origin.outside / "clone")
    return Project(origin.outside / "clone", origin.outside)


def test_ranges(origin):
    assert changed(origin) == ["twice"]
    assert changed(origin, "v1") == changed(origin, "HEAD..v1") == ["add", "twice"]
    origin.git("checkout", "-q", "-b", "side", "v1")
    origin.commit({"lib/calc.c": edited(("-a", "~a"))["calc.c"]})
    assert changed(origin, "main...side") == ["spare"]
    assert changed(origin, "main..") == ["add", "twice", "spare"]
    assert "unknown revision 'v9'" in origin.sooner("churn", "v9..v1", status=3).stderr


def test_the_default_range_prefers_coverage_then_a_tag_then_the_parent(calc):
    calc.commit(edited(ADD), tag="v2")
    calc.commit(edited(ADD, TWICE))
    calc.commit(edited(ADD, TWICE, ("-a", "~a")))
    assert changed(calc) == ["add", "twice", "spare"]
    assert changed(calc, "--db", "../none.db") == ["twice", "spare"]
    calc.git("tag", "-d", "v1", "v2")
    assert changed(calc, "--db", "../none.db") == ["spare"]


def test_tags_go_in_history_order_whatever_their_names_and_dates(project):
    for tag, step in (("z", 0), ("m", -90000), ("a", -3600), ("k", -7200)):
        project.clock += step
        project.commit({"calc.c": f"int {tag};\n"})
        project.git("tag", *(["-am", tag] if tag < "l" else []), tag)
        project.sooner("import", project.report(f"{tag}.xml", junit({tag: 1})))
    pairs = project.json("eval", "--all", "-s", "given")["pairs"]
    assert [pair["from_name"] + pair["to_name"] for pair in pairs] == ["zm", "ma", "ak"]


def test_the_working_tree_has_staged_unstaged_and_new_files(origin):
    origin.write({"staged.c": "int staged(void) { return 1; }\n", ".gitignore": "made.c\n"})
    origin.git("add", "staged.c")
    origin.write({"new/fresh.c": "int fresh(void) { return 2 + 2; }\n", "made.c": "int made;\n",
                  "far/away.c": None, "lib/calc.c": edited(ADD)["calc.c"]})
    index = (origin.path / ".git/index").read_bytes()
    assert changed(origin, "HEAD", cwd=origin.path / "lib") == ["away", "twice", "fresh", "staged"]
    assert changed(origin, "v2") == ["away", "fresh", "staged"]
    assert (origin.path / ".git/index").read_bytes() == index


def test_a_bare_repository_takes_its_settings_from_head(origin):
    origin.commit({".sooner": "[churn]\ngranularity = file\n"})
    assert changed(clone(origin, "--bare")) == ["calc.c"]


def test_a_shallow_clone_and_its_worktree(origin):
    shallow = clone(origin, "--depth", "2")
    shallow.git("worktree", "add", "-q", "--detach", "../linked")
    for place in (shallow, Project(origin.outside / "linked", origin.outside)):
        assert changed(place) == changed(place, "v2...HEAD") == ["twice"]
        assert "--unshallow" in place.sooner("churn", "HEAD~2", status=3).stderr


def test_worktrees_share_the_database(calc):
    calc.git("worktree", "add", "-q", "--detach", "../linked")
    assert Project(calc.outside / "linked", calc.outside).ids() == calc.ids()


@pytest.mark.parametrize("missing", ["blob:none", "tree:0"])
def test_a_missing_object_is_never_taken_for_no_change(origin, missing):
    partial = clone(origin, f"--filter={missing}")
    partial.git("config", "extensions.partialClone", "origin")
    assert "partial clone" in partial.sooner("churn", "v1..v2", status=3).stderr
    assert changed(partial, "HEAD") == []


@pytest.mark.parametrize("setup", [
    "update-index --split-index", "sparse-checkout set lib", "update-index --index-version 4",
    "sparse-checkout set --sparse-index lib"])
def test_unusual_indexes(origin, setup):
    origin.commit({"far/away.c": "int away(void) { return 2; }\n"})
    origin.git(*setup.split())
    assert changed(origin, "HEAD") == []
    origin.write({"lib/calc.c": edited(ADD)["calc.c"]})
    assert changed(origin, "HEAD") == ["twice"]
    assert changed(origin, "HEAD~") == ["away", "twice"]
    origin.write({"lib/calc.c": None})
    assert "clip" in changed(origin, "HEAD")


def test_a_crlf_checkout_is_no_change(origin):
    copy = clone(origin, "--config", "core.autocrlf=true")
    assert b"\r\n" in (copy.path / "lib/calc.c").read_bytes()
    os.utime(copy.path / "lib/calc.c", (0, 0))
    assert copy.json("churn", "HEAD")["files"] == []


def test_formats_that_cannot_be_read_are_named(folder):
    folder.git("init", "-q", "--object-format=sha256")
    assert "SHA-256" in folder.sooner("churn", status=3).stderr
    (folder.path / ".git/config").write_text(
        "[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = reftable\n")
    assert "git refs migrate" in folder.sooner("churn", status=3).stderr


def test_no_repository_and_an_empty_one(folder):
    assert "not in a git repository" in folder.sooner("churn", status=3).stderr
    folder.git("init", "-q")
    assert "no commit yet" in folder.sooner("churn", status=3).stderr


def test_links_submodules_binary_and_huge_files_are_listed_not_parsed(origin):
    os.symlink("lib/calc.c", origin.path / "link.c")
    origin.git("clone", "-q", origin.path, "module.c")
    origin.write({"binary.c": b"\0\1\2", "huge.c": "int a;\n" * 1300000})
    expected = ["binary.c", "huge.c", "link.c", "module.c"]
    report = origin.json("churn", "HEAD")
    assert [path.rstrip("/") for path in report["other_files"]] == expected
    origin.commit({})
    report = origin.json("churn", "HEAD~..HEAD")
    assert (report["other_files"], report["units"]) == (expected, [])


def test_odd_file_names(origin):
    names = ["a b.c", "é.c", os.fsdecode(b"\xff.c"), "e\x1b[2J.c"]
    origin.commit({name: f"int f{i}(void) {{ return {i}; }}\n" for i, name in enumerate(names)})
    paths = {unit["path"] for unit in origin.json("churn", "HEAD~")["units"]}
    assert paths == {"a b.c", "é.c", "\ufffd.c", "e\x1b[2J.c"}
    assert "\x1b" not in origin.sooner("churn", "HEAD~").stdout


@pytest.mark.parametrize("root", ["", "/ci/"])
def test_coverage_finds_files_with_odd_names(project, root):
    names = [" lead.c", " dir/x.c", "a b.c", "é.c", "back\\slash.c", "-dash.c", 'quo"te.c']
    project.commit(dict.fromkeys(names, SOURCE))
    project.sooner("import", project.report("c.info", lcov(
        {f"t{i}": {root + name: [3, 5]} for i, name in enumerate(names)})))
    project.write(dict.fromkeys(names, edited(ADD)["calc.c"]))
    assert [test["c"] for test in project.json("rank")["tests"]] == [1] * len(names)


def test_coverage_is_found_through_a_merge(calc):
    calc.git("checkout", "-q", "--orphan", "other")
    calc.commit({"calc.c": None, "other.txt": "1"})
    calc.git("merge", "-q", "--allow-unrelated-histories", "-m", "merge", "main")
    assert calc.json("rank", "HEAD")["coverage"]["age_commits"] == 2


def test_many_files_moved_unchanged(project):
    files = {f"f{i}.c": f"int f{i}(void) {{ return {i}; }}\n" for i in range(1200)}
    project.commit({f"old/{name}": text for name, text in files.items()})
    project.git("mv", "old", "new")
    assert changed(project, "HEAD") == []
    project.commit({})
    assert changed(project, "HEAD~") == []
