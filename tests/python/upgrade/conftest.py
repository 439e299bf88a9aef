import pytest
from upgrade.frozen import JUNE, thawed


@pytest.fixture(scope="package")
def frozen(template, tmp_path_factory):
    """Copy it before changing it."""
    return thawed(template.copy(tmp_path_factory.mktemp("frozen") / "project"), "project_0.2.0.zip")


@pytest.fixture(scope="package")
def upgraded(frozen, tmp_path_factory):
    """With a file waiting in its inbox."""
    project = frozen.copy(tmp_path_factory.mktemp("upgraded") / "project").drop(JUNE)
    project.output = project.tieout("upgrade")
    return project
