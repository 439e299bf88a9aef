"""Imported once by the process that test commands fork from, to do what each would do again."""

import gc
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

gc.disable()
for name in (
    "dbt.cli.main",
    "dbt.task.build",
    "dbt.adapters.duckdb",
    "pyarrow.parquet",
    "jsonschema",
):
    import_module(name)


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


def build_schemas():
    """dbt derives a JSON Schema for each class that it validates, on first use."""
    from dbt.adapters.duckdb import DuckDBCredentials
    from dbt.artifacts import resources
    from dbt.contracts import project
    from dbt.contracts.graph import nodes, unparsed

    for cls in (
        DuckDBCredentials,
        *(project.Project, project.PackageConfig, project.ProjectFlags, project.Configuration),
        *(
            resources.ModelConfig,
            resources.TestConfig,
            resources.SnapshotConfig,
            resources.SourceConfig,
        ),
        *(nodes.ModelNode, nodes.GenericTestNode, nodes.SnapshotNode),
        *(unparsed.UnparsedModelUpdate, unparsed.UnparsedSourceDefinition),
    ):
        cls.json_schema()


compile_macros()
build_schemas()
gc.freeze()
