"""A project that does not lie at the top of its repository."""
import sys
from pathlib import Path

FILES = {"pytest.ini": "[pytest]\n", "data.txt": "", "tests/test_a.py":
         "import os\n\n\ndef test_here():\n    assert os.path.exists('data.txt')\n"}


def start(project, *folders):
    project.env["PATH"] = f"{Path(sys.executable).parent}:{project.env['PATH']}"
    project.commit({f"{folder}/{path}": text for folder in folders for path, text in FILES.items()})


def test_it_runs_the_same_from_the_top_and_from_inside(project):
    start(project, "apps/shop")
    for folder in (".", "apps/shop/tests"):
        report = project.json("run", cwd=project.path / folder)
        assert [(test["id"], test["verdict"]) for test in report["tests"]] == [
            ("apps/shop/tests/test_a.py::test_here", "pass")]


def test_several_projects_are_named(project):
    project.commit({"a/go.mod": "", "b/c/pom.xml": "", "a/inner/go.mod": ""})
    assert "2 projects here (a/, b/c/)" in project.sooner("run", status=3).stderr
