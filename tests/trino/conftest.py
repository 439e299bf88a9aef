import os

import pytest
from cluster import Cluster


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The cluster that runs in the folder TIEOUT_TEST_CLUSTER, or else one for this session."""
    if folder := os.environ.get("TIEOUT_TEST_CLUSTER"):
        yield Cluster(folder)
        return
    own = Cluster(tmp_path_factory.mktemp("cluster")).start()
    yield own
    own.stop()
