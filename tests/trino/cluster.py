"""A real Trino cluster on loopback: a coordinator that runs no tasks, and two workers.

    python tests/trino/cluster.py start FOLDER          install if need be, start, print a profile
    python tests/trino/cluster.py catalog FOLDER NAME   add an empty Iceberg catalog
    python tests/trino/cluster.py sql FOLDER 'select 1'
    python tests/trino/cluster.py stop FOLDER

FOLDER holds the settings, logs and tables. The server is the one in TRINO_HOME if that is set, and
otherwise conda-forge's, which micromamba installs once into ~/.cache/tieout.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import trino
import yaml

VERSION = "434"
WORKERS = ("worker1", "worker2")
NODES = ("coordinator", *WORKERS)

# Hundreds of small statements, each with classes of its own, never repay the optimising compiler.
SMALL_STATEMENTS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms1G", "-Xmn600M", "-Xmx3G"]
LARGE_LOADS = ["-XX:+UseParallelGC", "-Xms2G", "-Xmx8G"]
JVM = [
    "-XX:ReservedCodeCacheSize=256M",
    "-XX:MetaspaceSize=512M",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    # Or Trino would attach a management agent to itself, which listens on every interface.
    "-XX:+DisableAttachMechanism",
    "-Djava.net.preferIPv4Stack=true",
    "-Dfile.encoding=UTF-8",
]
EVERY_NODE = {
    "node.environment": "tieout",
    "node.bind-ip": "127.0.0.1",
    "node.internal-address": "127.0.0.1",
    "catalog.management": "dynamic",
    "http-server.log.enabled": "false",
    "query.min-hash-partition-count": len(WORKERS),
    "query.max-hash-partition-count": len(WORKERS),
    "task.concurrency": 1,
    "task.max-writer-count": 1,
    "task.scale-writers.enabled": "false",
    "scale-writers": "false",
    "task.info.max-age": "30s",
    "task.cpu-timer-enabled": "false",
    "task.per-operator-cpu-timer-enabled": "false",
    "enable-dynamic-filtering": "false",
    # A dead worker fails its queries within seconds.
    "query.remote-task.max-error-duration": "10s",
    "exchange.max-error-duration": "10s",
}
COORDINATOR = {
    "node-scheduler.include-coordinator": "false",
    "catalog.store": "memory",
    "query.client.timeout": "30s",
    "query.max-history": 20,
    "web-ui.enabled": "false",
}
# A worker loads a catalog at its first task there, and 434 may fail that task if loading is slow.
ON_THE_WORKER = "select count(*) from {}.information_schema.schemata group by schema_name"
ALL_HAVE_JOINED = (
    f"select 1 from system.runtime.nodes where state = 'active' having count(*) = {len(NODES)}"
)


class ClusterError(Exception):
    pass


def install():
    """The folder that holds Trino's lib/ and plugin/."""
    if home := os.environ.get("TRINO_HOME"):
        if not Path(home, "plugin/iceberg").is_dir():
            raise ClusterError(f"TRINO_HOME is {home}, which has no plugin/iceberg in it.")
        return Path(home).absolute()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tieout"
    prefix = cache / f"trino-{VERSION}"
    if not (prefix / "installed").exists():
        _download(prefix)
        (prefix / "installed").touch()
    return next(prefix.glob("**/plugin/iceberg")).parents[1]


def _download(prefix):
    if not shutil.which("micromamba"):
        raise ClusterError(
            f"Trino is not installed. Put micromamba on PATH, or unpack trino-server {VERSION} "
            "yourself and set TRINO_HOME to its folder."
        )
    print(f"Installing Trino {VERSION} (750 MB) into {prefix}", file=sys.stderr)
    search = ["search", "--json", "-c", "conda-forge", f"trino-server={VERSION}"]
    package = json.loads(_micromamba(*search))["result"]["pkgs"][0]
    # Named by its address, the package comes without conda-forge's Java, which ARM lacks.
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    listing = prefix.with_suffix(".txt")
    listing.write_text(f"@EXPLICIT\n{package['url']}#{package['md5']}\n")
    _micromamba("create", "--yes", "--quiet", "--prefix", prefix, "--file", listing)


def _micromamba(*words):
    done = subprocess.run(["micromamba", *words], capture_output=True, text=True)
    if done.returncode:
        raise ClusterError(f"micromamba {words[0]} failed:\n{done.stderr or done.stdout}")
    return done.stdout


def _free_ports():
    with ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in NODES]
        return [one.getsockname()[1] for one in free]


class Cluster:
    def __init__(self, folder):
        self.folder = Path(folder).absolute()

    @property
    def port(self):
        if not self.pid("coordinator"):
            raise ClusterError(f"No cluster is running in {self.folder}. Start one first.")
        return int((self.folder / "port").read_text())

    def start(self, port=None, large=False):
        if any(map(self.pid, NODES)):
            raise ClusterError(f"A cluster is running in {self.folder} already.")
        if not shutil.which("java"):
            raise ClusterError(f"Trino {VERSION} needs Java 17, and there is no `java` on PATH.")
        self._configure(install(), port, LARGE_LOADS if large else SMALL_STATEMENTS)
        try:
            for node in NODES:
                self._launch(node)
            self._wait(ALL_HAVE_JOINED)
            self._create_catalog("hive", "hive", {
                "hive.metastore": "file",
                "hive.security": "allow-all",
                "hive.non-managed-table-writes-enabled": "true",
                "hive.timestamp-precision": "MICROSECONDS",
            })  # fmt: skip
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        for node in NODES:
            self.kill(node)

    def kill(self, node):
        """End a server as a power cut would."""
        if pid := self.pid(node):
            os.kill(pid, signal.SIGKILL)
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)
            while self.pid(node):
                time.sleep(0.1)

    def restart_workers(self):
        for node in WORKERS:
            self.kill(node)
            self._launch(node)
        self._wait(ALL_HAVE_JOINED)
        # Even `show catalogs` needs a worker.
        for store in (self.folder / "catalogs").iterdir():
            self._wait(ON_THE_WORKER.format(store.name))

    def pid(self, node):
        """The id of a running server. One that another process has since been given is not it."""
        path = self.folder / node / "pid"
        if not path.exists():
            return None
        pid = path.read_text()
        shown = subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True)
        return int(pid) if os.fsencode(self.folder / node) in shown.stdout else None

    def catalog(self, name, has_statistics=False):
        """Add an Iceberg catalog with a metastore of its own, and give a dbt target for it."""
        self._create_catalog(name, "iceberg", {
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            # Estimating sizes would cost more than any plan that it could find saves.
            "iceberg.table-statistics-enabled": str(has_statistics).lower(),
            "iceberg.extended-statistics.collect-on-write": "false",
        })  # fmt: skip
        place = {"host": "127.0.0.1", "port": self.port, "database": name, "schema": "main"}
        return {"type": "trino", "method": "none", "user": "tieout", **place, "threads": 2}

    def connect(self, **options):
        return trino.dbapi.connect("127.0.0.1", self.port, user="tieout", **options)

    def sql(self, statement, **options):
        """The rows of one statement. The options are the client's, such as `catalog`."""
        with closing(self.connect(**options)) as connection:
            return connection.cursor().execute(statement).fetchall()

    def _create_catalog(self, name, connector, settings):
        store = self.folder / "catalogs" / name
        store.mkdir(parents=True, exist_ok=True)
        settings = {"hive.metastore.catalog.dir": store.as_uri(), **settings}
        listed = ", ".join(f"\"{setting}\" = '{value}'" for setting, value in settings.items())
        self.sql(f"create catalog {name} using {connector} with ({listed})")
        self._wait(ON_THE_WORKER.format(name))

    def _configure(self, home, port, tuning):
        plugins = self.folder / "plugin"
        shutil.rmtree(plugins, ignore_errors=True)
        plugins.mkdir(parents=True)
        for plugin in ("hive", "iceberg"):
            (plugins / plugin).symlink_to(home / "plugin" / plugin)
        ports = dict(zip(NODES, _free_ports(), strict=True))
        ports["coordinator"] = port or ports["coordinator"]
        (self.folder / "port").write_text(str(ports["coordinator"]))
        for node in NODES:
            settings = EVERY_NODE | (COORDINATOR if node == "coordinator" else {})
            settings |= {
                "coordinator": str(node == "coordinator").lower(),
                "node.id": node,
                "plugin.dir": plugins,
                "http-server.http.port": ports[node],
                "discovery.uri": f"http://127.0.0.1:{ports['coordinator']}",
            }
            config = self.folder / node / "config.properties"
            config.parent.mkdir(exist_ok=True)
            config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
            command = ["java", *tuning, *JVM, f"-Dconfig={config}", "-cp", f"{home}/lib/*"]
            config.with_name("command.json").write_text(json.dumps(command))

    def _launch(self, node):
        home = self.folder / node
        command = [*json.loads((home / "command.json").read_text()), "io.trino.server.TrinoServer"]
        with (home / "server.log").open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            server = subprocess.Popen(command, cwd=home, start_new_session=True, **streams)
        (home / "pid").write_text(str(server.pid))

    def _wait(self, probe):
        """Until all servers say that they have started and the probe gives a row."""
        deadline, logs = time.monotonic() + 300, [self.folder / n / "server.log" for n in NODES]
        while time.monotonic() < deadline:
            for node, log in zip(NODES, logs, strict=True):
                if not self.pid(node):
                    raise ClusterError(f"The {node} stopped:\n{log.read_text()[-3000:]}")
            if all(b"SERVER STARTED" in log.read_bytes() for log in logs):
                with suppress(trino.exceptions.Error):
                    if self.sql(probe):
                        return
            time.sleep(1)
        raise ClusterError(f"Trino was not ready in five minutes. See {logs[0]} and its like.")


def main():
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("action", choices=["start", "catalog", "sql", "stop"])
    parser.add_argument("folder")
    parser.add_argument("text", nargs="?", help="the catalog's name, or the statement")
    parser.add_argument("--port", type=int, help="the coordinator's (default: any free one)")
    parser.add_argument("--large", action="store_true", help="tune Java for millions of rows")
    given = parser.parse_args()
    cluster = Cluster(given.folder)
    if given.action == "stop":
        cluster.stop()
    elif given.action == "sql":
        for row in cluster.sql(given.text or sys.stdin.read()):
            print(*row, sep="\t")
    else:
        if given.action == "start":
            cluster.start(given.port, given.large)
        print(
            yaml.safe_dump(
                {"trino": cluster.catalog(given.text or "iceberg", given.large)}, sort_keys=False
            )
        )


if __name__ == "__main__":
    try:
        main()
    except (ClusterError, trino.exceptions.TrinoQueryError) as error:
        sys.exit(str(error))
