"""Projects as earlier releases left them. Never edit those zip files.

Each holds the files of `tieout init`, the archive, the caches, and the warehouse as
`EXPORT DATABASE` wrote it, with @PROJECT@ in place of its folder.
"""

import shutil
from contextlib import chdir, suppress
from pathlib import Path

import duckdb


def thawed(project, name):
    shutil.unpack_archive(Path(__file__).parent / name, project.root)
    # What `tieout init` did not write then.
    (project.root / "macros/tieout_merge.sql").unlink()
    export = project.root / "export"
    text = (export / "schema.sql").read_text().replace("@PROJECT@", str(project.root))
    with chdir(project.root), duckdb.connect("warehouse.duckdb") as warehouse:
        # IMPORT DATABASE would stop at a macro or view that is listed before one that it uses.
        waiting = [statement.query for statement in warehouse.extract_statements(text)]
        for _ in range(8):
            for sql in list(waiting):
                with suppress(duckdb.CatalogException):
                    warehouse.execute(sql)
                    waiting.remove(sql)
        assert waiting == []
        warehouse.execute((export / "load.sql").read_text())
    return project
