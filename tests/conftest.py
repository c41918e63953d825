import shutil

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


@pytest.fixture(scope="session")
def untouched_demo(tmp_path_factory):
    outside = tmp_path_factory.mktemp("untouched")
    made = Project(outside / "demo", outside)
    made.sooner("demo", "--no-ui", made.path, cwd=outside)
    return made.path


@pytest.fixture
def demo(tmp_path, untouched_demo):
    """A copy of the demo repository, with its database."""
    return Project(shutil.copytree(untouched_demo, tmp_path / "demo"), tmp_path)


@pytest.fixture
def calc(project):
    """The project of support/calculator.py, recorded at v1."""
    return calculator.record(project)
