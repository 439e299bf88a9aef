"""Projects as earlier releases left them. Never edit those zip files.

Each holds the files of `tieout init`, the archive, the caches, and the warehouse as
`EXPORT DATABASE` wrote it, with @PROJECT@ in place of its folder.
"""

import shutil
from contextlib import chdir, suppress
from pathlib import Path

import duckdb
import yaml
from harness import REPOSITORY

JUNE = {"pay_2026-06.csv": "id,day,amt\nm,2026-05-04,60.00\n"}


def thawed(project, name):
    shutil.unpack_archive(Path(__file__).parent / name, project.root)
    # What `tieout init` did not write then.
    (project.root / "macros/tieout_merge.sql").unlink()
    shutil.rmtree(project.root / "tieout_package")
    (project.root / "packages.yml").write_text("packages:\n  - local: .tieout/package\n")
    (project.root / "dbt_packages/tieout").unlink()
    (project.root / "dbt_packages/tieout").symlink_to(REPOSITORY)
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


def narrowed(project, *feeds):
    """Declare only these feeds, so that a build is short. The others keep their archive and logs."""
    path = project.root / "models/feeds.yml"
    document = yaml.safe_load(path.read_text())
    [source] = document["sources"]
    for name in {table["name"] for table in source["tables"]} - set(feeds):
        shutil.rmtree(project.root / "models/feeds" / name)
        (project.root / f"snapshots/snap_{name}.sql").unlink(missing_ok=True)
    source["tables"] = [table for table in source["tables"] if table["name"] in feeds]
    path.write_text(yaml.safe_dump(document, sort_keys=False))
    return project


def stored(project):
    """Each relation's definition and, for a table, its rows."""
    views = project.rows(
        "select schema_name, view_name, sql from duckdb_views() where not internal"
    )
    tables = project.rows("select schema_name, table_name, sql from duckdb_tables()")
    return {view[:2]: view[2] for view in views} | {
        (schema, name): (sql, project.rows(f"select t::varchar from {schema}.{name} t order by 1"))
        for schema, name, sql in tables
    }


def texts(project):
    """The files that belong in git."""
    paths = [*project.root.glob("[ms]*/**/*.*"), project.root / "dbt_project.yml"]
    paths += [project.root / "packages.yml"]
    return {str(path.relative_to(project.root)): path.read_bytes() for path in paths}
