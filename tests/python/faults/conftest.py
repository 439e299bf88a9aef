import pytest
from faults.depot import FEEDS, FIRST, SECOND, quick_copy


@pytest.fixture(scope="session")
def before(template, tmp_path_factory):
    """The first files are loaded. Tests only read this project."""
    project = quick_copy(template, tmp_path_factory.mktemp("before") / "project").declare(**FEEDS)
    project.load(FIRST)
    return project


@pytest.fixture(scope="session")
def after(before, tmp_path_factory):
    """The second files are loaded too, with nothing going wrong. Tests only read this project."""
    project = before.copy(tmp_path_factory.mktemp("after") / "project")
    project.load(SECOND)
    return project


@pytest.fixture
def waiting(before, tmp_path):
    """The second files are in the inbox."""
    return quick_copy(before, tmp_path / "project").drop(SECOND)


@pytest.fixture
def loaded(after, tmp_path):
    return quick_copy(after, tmp_path / "project")
