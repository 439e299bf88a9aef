"""A user's project in a scratch folder, driven by real `dbt` and `tieout` commands.

Commands run in processes forked from one that has made a build already (see `warm`). That takes
the first build of a small project from about nine seconds to under two.
"""

import gc
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from datetime import datetime
from datetime import time as midnight
from decimal import Decimal
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import yaml

from tieout.sql import literal

REPOSITORY = Path(__file__).parents[2]

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "harness", "warm"])
# That process is started afresh, and finds its module only through the environment.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parent)])
)
# The first process of a test run makes the folder of compiled Jinja, which all the others share.
if "TIEOUT_TEST_TEMPLATES" not in os.environ:
    _TEMPLATES = TemporaryDirectory(prefix="tieout-templates-")
    os.environ["TIEOUT_TEST_TEMPLATES"] = _TEMPLATES.name

PROFILE = {"type": "duckdb", "path": "warehouse.duckdb", "schema": "main", "threads": 2}


def _run(words, folder, env, log, prepare):
    os.chdir(folder)
    os.environ.update(env)
    time.tzset()
    with log.open("w") as out:
        os.dup2(out.fileno(), 1)
        os.dup2(out.fileno(), 2)
    gc.disable()
    if prepare:
        prepare()
    if words[0] == "tieout":
        from tieout.cli import main

        sys.exit(main(words[1:]))
    from dbt.cli.main import cli

    sys.argv = words
    cli(words[1:])


@cache
def _reader():
    """Starting a DuckDB takes longer than most queries of a test."""
    return duckdb.connect(config={"enable_external_file_cache": False, "threads": 1})


def source_table(name, feed):
    """A source table from a short form: settings, and `columns` as {name: type or {type, ...}}."""
    settings = {"files": f"inbox/{name}_*", **feed}
    columns = []
    for column, spec in settings.pop("columns").items():
        options = {"type": spec} if isinstance(spec, str) else dict(spec)
        columns.append({"name": column, "data_type": options.pop("type")})
        if options:
            columns[-1]["config"] = {"meta": {"tieout": options}}
    settings = {setting: value for setting, value in settings.items() if value is not None}
    return {"name": name, "config": {"meta": {"tieout": settings}}, "columns": columns}


def plain(value):
    """Values as tests write them: times as text without a midnight, and amounts as text."""
    if isinstance(value, datetime) and value.time() == midnight():
        return str(value.date())
    if isinstance(value, Decimal):
        whole, _, fraction = format(value, "f").partition(".")
        return f"{whole}.{fraction.rstrip('0'):0<2}"
    return value if value is None or isinstance(value, int | float | list | dict) else str(value)


class Project:
    def __init__(self, root):
        self.root, self.feeds, self.env = root, {}, {"DO_NOT_TRACK": "1", "DBT_USE_COLORS": "0"}
        self.log = root.parent / f"{root.name}.log"

    @classmethod
    def template(cls, root):
        """A project without feeds, parsed once."""
        root.mkdir(parents=True)
        project = cls(root)
        project.tieout("init")
        # A relative path keeps the saved parse valid in every copy.
        profile = {root.name: {"target": "dev", "outputs": {"dev": PROFILE}}}
        (root / "profiles.yml").write_text(yaml.safe_dump(profile))
        project.dbt("parse")
        return project

    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        project = Project(root)
        project.feeds = {name: dict(feed) for name, feed in self.feeds.items()}
        return project

    def git(self, *words):
        settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"]
        command = ["git", *(word for setting in settings for word in ("-c", setting)), *words]
        return subprocess.run(
            command, cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def clone(self, root):
        """What git gives of it, once all that is not ignored has been committed."""
        commit = ["commit", "--allow-empty", "--message", "Keep the project"]
        for words in (["init"], ["add", "--all"], commit, ["clone", ".", root]):
            self.git(*words)
        return Project(root)

    def declare(self, init=True, **feeds):
        """Add feeds, or change some settings of one. A setting of None is removed."""
        is_new = not feeds.keys() <= self.feeds.keys()
        for name, settings in feeds.items():
            self.feeds[name] = self.feeds.get(name, {}) | settings
        tables = [source_table(name, feed) for name, feed in self.feeds.items()]
        text = yaml.safe_dump({"sources": [{"name": "feeds", "tables": tables}]}, sort_keys=False)
        (self.root / "models/feeds.yml").write_text(text, encoding="utf-8")
        if is_new and init:
            self.tieout("init")
        return self

    def drop(self, files):
        """Put files into the inbox, dated a while back so that no build waits for them."""
        for name, content in files.items():
            path = self.root / "inbox" / name
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            os.utime(path, (time.time() - 60,) * 2)
        return self

    def start(self, *words, prepare=None):
        """Begin a command. `prepare`, an importable function, runs first in its process."""
        arguments = ([str(word) for word in words], self.root, self.env, self.log, prepare)
        process = _FORKS.Process(target=_run, args=arguments)
        process.start()
        return process

    def run(self, *words, exit=0, prepare=None):
        """Run a command, check its exit status unless that is None, and give its output."""
        process = self.start(*words, prepare=prepare)
        process.join()
        output = self.log.read_text()
        assert exit is None or process.exitcode == exit, (
            f"exit {process.exitcode}:\n{output[-4000:]}"
        )
        return output

    def cold(self, program, *words):
        """Run the installed command in a new interpreter, with none of the harness's short cuts."""
        command = [Path(sys.executable).with_name(program), *words]
        done = subprocess.run(
            command,
            cwd=self.root,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-4000:]
        return done.stdout

    def dbt(self, *words, exit=0):
        return self.run("dbt", *words, exit=exit)

    def tieout(self, *words, exit=0):
        return self.run("tieout", *words, exit=exit)

    def build(self, *options, exit=0):
        return self.dbt("build", *options, exit=exit)

    def load(self, files, exit=0):
        return self.drop(files).build(exit=exit)

    def rows(self, sql):
        reader, path = _reader(), literal(self.root / "warehouse.duckdb")
        reader.execute(f"attach {path} as warehouse (read_only); use warehouse")
        try:
            return [tuple(map(plain, row)) for row in reader.execute(sql).fetchall()]
        finally:
            reader.execute("use memory; detach warehouse")

    def values(self, sql):
        """The first column."""
        return [row[0] for row in self.rows(sql)]

    def tamper(self, sql):
        with duckdb.connect(self.root / "warehouse.duckdb") as warehouse:
            warehouse.execute(sql)

    def forget_all_but_the_archive(self):
        for path in [*self.root.glob("warehouse.duckdb*"), *self.root.glob("inbox/*")]:
            path.unlink()
        shutil.rmtree(self.root / ".tieout/dev")
