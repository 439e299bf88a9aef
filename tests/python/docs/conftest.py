import pytest
from example import clone_example


@pytest.fixture(scope="package")
def documented(tmp_path_factory):
    """The example, with its docs generated."""
    project = clone_example(tmp_path_factory.mktemp("docs"))
    project.build("--exclude-resource-types", "unit_test", "test")
    project.dbt("docs", "generate", "--no-compile")
    return project
