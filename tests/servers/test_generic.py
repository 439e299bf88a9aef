"""Each generic test passes and fails on the server as it does on DuckDB."""

import pytest
from generic.test_any_model import built, test_a_case  # noqa: F401


@pytest.fixture(scope="module")
def output(served_of):
    return served_of().target
