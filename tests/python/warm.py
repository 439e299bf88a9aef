"""Imported once by the process that test commands fork from, to do what each would do again.

dbt derives its serialisers and schemas on first use, and compiles each macro anew in every process.
"""

import gc
import os
from contextlib import chdir, redirect_stdout
from functools import cache
from importlib import import_module
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest import mock

FEED = """
sources:
  - name: feeds
    tables:
      - name: t
        config: {meta: {tieout: {files: inbox/t_*, delivers: snapshots, publish: history, key: [id]}}}
        columns: [{name: id, data_type: varchar}]
"""


def compile_macros():
    from dbt_common.clients.jinja import extract_toplevel_blocks, template_cache

    repository = Path(__file__).parents[2]
    folders = [repository / "macros", repository / "tests/generic"]
    for name in ("dbt.include.global_project", "dbt.include.duckdb"):
        folders.append(Path(import_module(name).__file__).parent)
    for path in (path for folder in folders for path in folder.rglob("*.sql")):
        kinds = {"macro", "materialization", "test"}
        for block in extract_toplevel_blocks(
            path.read_text().strip(), kinds, collect_raw_data=False
        ):
            template_cache.get_node_template(SimpleNamespace(macro_sql=block.full_block))


def keep_compiled_jinja():
    """The package's models and hooks, and tieout's own .sql files, are the same in every project."""
    from jinja2 import Environment

    compile_anew = Environment.compile

    @cache
    def compiled(kind, *arguments):
        return compile_anew(environments[kind], *arguments)

    def compile_once(environment, source, *more, **named):
        if named or not isinstance(source, str):
            return compile_anew(environment, source, *more, **named)
        kind = (type(environment), environment.autoescape, *environment.filters)
        environments[kind] = environment
        return compiled(kind, source, *more)

    environments = {}
    Environment.compile = compile_once


def build_once():
    from dbt.cli.main import dbtRunner

    from tieout.cli import main
    from tieout.project.dbt import release_warehouse

    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        mock.patch.dict(os.environ, DO_NOT_TRACK="1", DBT_LOG_LEVEL_FILE="none"),
        redirect_stdout(StringIO()),
    ):
        Path("models").mkdir()
        Path("models/feeds.yml").write_text(FEED)
        main(["init"])
        for command in ("parse", "build"):
            dbtRunner().invoke([command, "--log-level", "none"])
        release_warehouse()


gc.disable()
for name in ("dbt.cli.main", "pyarrow.parquet", "tieout.operate.run", "tieout.report.write"):
    import_module(name)
keep_compiled_jinja()
compile_macros()
build_once()
gc.freeze()
