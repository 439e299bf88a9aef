import os

import pytest
from cluster import Cluster
from harness import Project
from twins import Twins


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The cluster that runs in the folder TIEOUT_TEST_CLUSTER, or else one for this session."""
    if folder := os.environ.get("TIEOUT_TEST_CLUSTER"):
        yield Cluster(folder)
        return
    own = Cluster(tmp_path_factory.mktemp("cluster")).start()
    yield own
    own.stop()


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return Project.template(tmp_path_factory.mktemp("template") / "project")


@pytest.fixture(scope="session")
def twins_of(template, cluster, tmp_path_factory):
    """Gives a project with these feeds on each engine."""

    def declare(**feeds):
        project = template.copy(tmp_path_factory.mktemp("twins") / "project")
        return Twins(project.declare(**feeds), cluster)

    return declare
