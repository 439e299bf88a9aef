"""tests/servers runs on the server that --server names, and each engine's own folder on that engine."""

from importlib import import_module

import pytest
from harness import Project
from twins import Twins


def pytest_addoption(parser):
    parser.addoption("--server", choices=["postgres", "trino"], default="postgres")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return Project.template(tmp_path_factory.mktemp("template") / "project")


@pytest.fixture(scope="session")
def on_server(request):
    """The engine's `OnServer` class."""
    return import_module(f"on_{request.config.getoption('server')}").Served


@pytest.fixture(scope="session")
def server(on_server):
    with on_server.running() as server:
        yield server


@pytest.fixture(scope="session")
def served_of(template, on_server, server, tmp_path_factory):
    """Gives a project with these feeds on the server."""

    def declare(**feeds):
        project = template.copy(tmp_path_factory.mktemp("served") / "project")
        return on_server(project.declare(**feeds), server)

    return declare


@pytest.fixture(scope="session")
def twins_of(template, on_server, server, tmp_path_factory):
    """Gives a project with these feeds on DuckDB and on the server."""

    def declare(**feeds):
        project = template.copy(tmp_path_factory.mktemp("twins") / "project")
        return Twins(project.declare(**feeds), on_server, server)

    return declare
