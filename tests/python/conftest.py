import pytest
from harness import Project
from landed import Landing


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return Project.template(tmp_path_factory.mktemp("template") / "project")


@pytest.fixture
def project(template, tmp_path):
    """An initialised project with no feeds yet."""
    return template.copy(tmp_path / "project")


@pytest.fixture
def landing(tmp_path):
    """A project with no feeds yet, which lands files and never starts dbt."""
    return Landing.new(tmp_path / "project")
