import pytest
from harness import Project


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return Project.template(tmp_path_factory.mktemp("template") / "project")


@pytest.fixture
def project(template, tmp_path):
    """An initialised project with no feeds yet."""
    return template.copy(tmp_path / "project")
