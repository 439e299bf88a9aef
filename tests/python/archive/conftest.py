import os

import pytest
from archive.server import Server


@pytest.fixture(scope="session")
def server():
    server = Server()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def bucket(server, monkeypatch):
    """An empty one. This process knows of no store and no credentials but the server's."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "AZURE_"))]:
        monkeypatch.delenv(name)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    return server.bucket()


@pytest.fixture
def stored(landing, bucket):
    """A project that only lands. The files of its feed `t` and its archive are in the bucket."""
    return bucket.serve(landing)
