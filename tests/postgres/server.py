"""A private PostgreSQL server on loopback, from the system's binaries.

python tests/postgres/server.py start|stop FOLDER
python tests/postgres/server.py                     says how to install them if they are missing
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg2

MISSING = """PostgreSQL 15 or later is not installed. On Debian or Ubuntu, run: apt-get install postgresql
With Homebrew: brew install postgresql. Or put the folder that holds its `initdb` on the PATH."""


def binaries():
    debian = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3])
    )
    if not (found := debian[-1] if debian else shutil.which("initdb")):
        sys.exit(MISSING)
    return Path(found).resolve().parent


class Server:
    """Its superuser is `admin`. Each `database` has an owner of its own, who is none."""

    def __init__(self, folder):
        self.folder = Path(folder)

    @property
    def port(self):
        return int((self.folder / "port").read_text())

    @property
    def url(self):
        password = (self.folder / "password").read_text()
        return f"postgresql://admin:{password}@127.0.0.1:{self.port}/postgres"

    def start(self, **settings):
        """Tests need not outlive the machine, so by default nothing is synced."""
        if not (self.folder / "data").exists():
            self._make({"fsync": "off"} | settings)
        self._control("start", "--log", self.folder / "log")
        return self

    def stop(self):
        if (self.folder / "data/postmaster.pid").exists():
            self._control("stop", "--mode", "immediate")

    def crash(self):
        """As after a power cut: every connection is lost, and the log is replayed."""
        self.stop()
        self.start()

    def sql(self, statement, database="postgres"):
        with closing(psycopg2.connect(self.url, dbname=database)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def database(self, name):
        """Makes one, and gives the dbt target for it."""
        password = secrets.token_hex(12)
        self.sql(f"create role {name} login password '{password}'")
        self.sql(f"create database {name} owner {name}")
        place = {"type": "postgres", "host": "127.0.0.1", "port": self.port, "dbname": name}
        return place | {"user": name, "password": password, "schema": "main", "threads": 2}

    def _make(self, settings):
        self.folder.mkdir(parents=True, exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            (self.folder / "port").write_text(str(free.getsockname()[1]))
        (self.folder / "password").write_text(secrets.token_hex(12))
        self.folder.chmod(0o700)
        if self._user:
            for path in (self.folder, *self.folder.iterdir()):
                shutil.chown(path, self._user)
        self._run(
            *("initdb", "--pgdata", self.folder / "data", "--username", "admin", "--no-sync"),
            *("--pwfile", self.folder / "password", "--auth", "scram-sha-256"),
            # No result may depend on how the database sorts.
            *(
                "--encoding",
                "UTF8",
                "--locale",
                "C",
                "--locale-provider",
                "icu",
                "--icu-locale",
                "en",
            ),
        )
        settings |= {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
        }
        with (self.folder / "data/postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    @property
    def _user(self):
        """PostgreSQL does not run as root."""
        return "nobody" if os.geteuid() == 0 else None

    def _control(self, *words):
        self._run("pg_ctl", "--pgdata", self.folder / "data", "--wait", *words)

    def _run(self, program, *words):
        command = [binaries() / program, *words]
        done = subprocess.run(
            command, user=self._user, cwd=self.folder, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stdout + done.stderr)


if __name__ == "__main__":
    binaries()
    if not sys.argv[1:]:
        sys.exit()
    action, folder = sys.argv[1:]
    server = Server(Path(folder).resolve())
    print(server.start().url) if action == "start" else server.stop()
