from project import junit, lcov


def test_with_no_database_it_says_what_to_type(project):
    assert "sooner collect" in project.sooner("status").stdout
    assert not project.json("status")["database"]["exists"]
    assert not (project.path / ".git/sooner").exists()


def test_outside_a_repository_it_names_the_option(folder):
    assert "--db" in folder.sooner("status", status=3).stderr


def test_it_tells_the_age_and_what_did_not_join(project):
    covered = project.commit({"a.c": "int a;\n"}, tag="v1")
    project.sooner("import",
                   project.report("c.info", lcov({"a": {"a.c": [1]}, "odd\x1b": {"a.c": [1]}})),
                   project.report("r.xml", junit({"a": 1, "stray": 1})))
    project.commit({})
    project.commit({})
    status = project.json("status")
    assert status["nearest_coverage"] == covered
    assert (status["only_in_coverage"], status["only_in_results"]) == (["odd\x1b"], ["stray"])
    text = project.sooner("status").stdout
    assert "v1, 2 commits behind HEAD" in text and "stray" in text and "\x1b" not in text
    assert project.sooner("status", "--format", "csv").stdout.splitlines() == [
        "commit,name,date,behind_head,tests,files", f"{covered},v1,2023-11-14T23:13:20Z,2,2,1"]
