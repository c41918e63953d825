"""What Go does beyond the conformance suite."""
import json

from conformance import replace
from scripted import reaching

CODE = "package m\n\nfunc A() int {\n\treturn 1\n}\n\nfunc B() int {\n\treturn 2\n}\n"
TESTS = """package m
import "testing"
func TestX(t *testing.T) {
    t.Run("a", func(t *testing.T) { A() })
    t.Run("b", func(t *testing.T) { B() })
}
func TestLong(t *testing.T) { if testing.Short() { t.Skip() } }
"""
GO = ("--", "go", "test", "./...")


def start(project, folder="", tests=TESTS):
    project.commit({f"{folder}go.mod": "module example.org/m\n\ngo 1.19\n", f"{folder}m.go": CODE,
                    f"{folder}m_test.go": tests})


def verdicts(project, *args, status=0):
    report = json.loads(project.sooner("run", "--format", "json", *args, status=status).stdout)
    return {test["id"].partition("#")[2]: test["verdict"] for test in report["tests"]}


def test_subtests_have_their_own_coverage_and_come_and_go(project):
    start(project, "backend/")
    project.commit({"m.go": CODE})
    project.sooner("collect", "-j", "1")
    replace(project, "backend/m.go", "return 2", "return 3")
    assert reaching(project) == ["example.org/m#TestX/b"]

    replace(project, "backend/m_test.go", '"a", func(t *testing.T) { A()',
            '"new", func(t *testing.T) { t.Fail()')
    assert verdicts(project, status=1) == {
        "TestX/new": "fail", "TestX/b": "pass", "TestLong": "pass"}


def test_flags_are_honoured_or_refused(project):
    start(project)
    assert verdicts(project, *GO, "-short", "-count=2", "-run", "Long") == {"TestLong": "skip"}
    project.env["GOFLAGS"] = "-run=X/b"
    assert verdicts(project) == {"TestX/b": "pass"}
    assert "with -bench" in project.sooner("run", *GO, "-bench=.", status=2).stderr


def test_failures_that_are_no_subtests(project):
    start(project, tests=TESTS.replace("{ B() })", "{ B() }); t.Fail()"))
    assert verdicts(project, status=1)["TestX"] == "fail"
    project.write({"m_test.go": TESTS + "func TestMain(m *testing.M) { m.Run(); panic(`leak`) }\n"})
    assert "leak" in project.sooner("run", status=1).stdout
    project.write({"m_test.go": TESTS.replace("t.Skip()", 't.Skipf("%d", "vet")')})
    assert "Skipf" in project.sooner("run", status=3).stderr
    project.commit({})
    for _ in range(2):
        done = project.sooner("collect", "--fail-on", "failed", status=1)
        assert "measured 3 of 3" in done.stdout and "Skipf" in done.stderr


def test_an_embedded_fixture_raises_its_namesake_and_stays_a_blind_spot(project):
    project.commit({"cases/a.txt": "a", "cases/b.txt": "b"})
    start(project, tests=TESTS.replace('"testing"', '("embed"; "testing")\n'
                                                    "//go:embed cases\nvar cases embed.FS"))
    project.sooner("collect")
    for name in "ab":
        project.write({f"cases/{name}.txt": "other"})
        report = project.json("rank")
        assert report["tests"][0]["id"] == f"example.org/m#TestX/{name}"
        assert f"cases/{name}.txt" in json.dumps(report["blind_spots"])
        project.git("checkout", ".")


def test_import_paths_go_through_the_modules(project):
    project.commit({"go.work": "go 1.19\nuse ./one\n", "m.go": CODE, "lib/m.go": CODE, **{
        f"{folder}/{name}": text for folder in ("one", "copy")
        for name, text in (("go.mod", 'module "example.org/m" // ours\n'), ("m.go", CODE))}})
    profile = project.report("cover.out", "mode: set\nexample.org/m/m.go:3.14,5.2 1 1\n"
                                          "example.org/other/lib/m.go:3.14,5.2 1 1\n")
    assert "example.org/other/lib/m.go" in project.sooner("import", "--test", "t", profile).stderr
    replace(project, "m.go", "return 1", "return 0")
    assert reaching(project) == []
    replace(project, "one/m.go", "return 1", "return 0")
    assert reaching(project) == ["t"]
