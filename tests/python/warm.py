"""Imported once by the process that test commands fork from, to do what each would do again.

One load of a small project imports what a build needs, and fills the caches of `shortcuts`.
"""

import gc
import os
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

gc.disable()

FEEDS = """
sources:
  - name: feeds
    tables:
      - name: t
        config: {meta: {tieout: {files: inbox/t_*, delivers: snapshots, publish: history, key: [id]}}}
        columns: [{name: id, data_type: varchar}]
      - name: f
        config: {meta: {tieout: {files: inbox/t_*, delivers: changes, publish: fact, key: [id]}}}
        columns: [{name: id, data_type: varchar}]
"""


def load_once():
    from dbt.cli.main import dbtRunner
    from shortcuts import take_shortcuts

    from tieout.cli import main

    take_shortcuts()
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        mock.patch.dict(os.environ, DO_NOT_TRACK="1"),
        redirect_stdout(StringIO()) as out,
        redirect_stderr(out),
    ):
        Path("models").mkdir()
        Path("models/feeds.yml").write_text(FEEDS)
        main(["init"])
        dbtRunner().invoke(["parse", "--log-level", "none"])
        Path("inbox/t_2026-03-01.csv").write_text("id\n1\n")
        os.utime("inbox/t_2026-03-01.csv", (0, 0))
        assert main(["run"]) == 0, out.getvalue()


load_once()
gc.collect()
gc.freeze()
