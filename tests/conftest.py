import calculator
import pytest
from project import Project


@pytest.fixture
def folder(tmp_path):
    """A folder that is in no repository."""
    return Project(tmp_path / "project", tmp_path)


@pytest.fixture
def project(folder):
    """An empty git repository."""
    folder.git("init", "-q", "-b", "main")
    return folder


@pytest.fixture
def demo(tmp_path):
    """The demo repository, with its database."""
    made = Project(tmp_path / "demo", tmp_path)
    made.sooner("demo", "--no-ui", made.path, cwd=tmp_path)
    return made


@pytest.fixture
def calc(project):
    """The project of support/calculator.py, recorded at v1."""
    return calculator.record(project)
