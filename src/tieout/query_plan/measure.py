"""Run one SELECT under EXPLAIN ANALYZE, and keep what each table scan did."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import duckdb

from tieout.declaration.probe import nodes
from tieout.errors import TieoutError
from tieout.sql import quoted
from tieout.text import printable
from tieout.warehouses.reader import Warehouse

Access = Literal["scan", "skip", "index", "stream"]

_WRITING_NODES = {f"{verb}_QUERY_NODE" for verb in ("INSERT", "UPDATE", "DELETE", "MERGE", "COPY")}


@dataclass(frozen=True)
class Scan:
    source: str
    """A table with its schema, or the function that reads files."""
    access: Access
    """`stream` is a source that has no blocks to skip, as a CSV file has none."""
    filters: list[str]
    rows_in_table: int | None
    rows_read: int | None
    """DuckDB does not count these reliably for files."""
    rows_kept: int
    blocks: int
    blocks_read: int


@dataclass(frozen=True)
class Plan:
    seconds: float
    rows_returned: int | None
    """DuckDB gives no figures for a query that it answers from statistics alone."""
    scans: list[Scan]


def plan_of(warehouse: Warehouse, sql: str) -> Plan:
    try:
        _require_one_select(warehouse, sql)
        [found] = warehouse.rows(f"explain (analyze, format json) {sql}")
    except duckdb.Error as error:
        raise TieoutError(f"The query did not run. {printable(error)}") from error
    profile = json.loads(found["explain_value"])
    if "operator" not in profile:
        [unrun] = warehouse.rows(f"explain (format json) {sql}")
        if any(nodes(json.loads(unrun["explain_value"]), "Table")):
            raise TieoutError("DuckDB ran the query but gave no profile of it. Try a simpler one.")
        return Plan(0, None, [])
    [top] = profile["operator"]
    while top["type"] in ("RESULT_COLLECTOR", "EXPLAIN_ANALYZE"):
        [top] = top["children"]
    scans = list(_scans(warehouse, top, [], tables_of(warehouse)))
    return Plan(profile["query"]["total_time"], top["intermediate_rows"], scans)


def tables_of(warehouse: Warehouse) -> dict[str, dict[str, str]]:
    """Each table's catalog, schema and name, by `schema.name`."""
    tables = warehouse.rows(
        "select database_name, schema_name, table_name from duckdb_tables() "
        "where database_name = current_database()"
    )
    return {f"{table['schema_name']}.{table['table_name']}": table for table in tables}


def relation_of(table: dict[str, str]) -> str:
    return ".".join(map(quoted, table.values()))


def _require_one_select(warehouse: Warehouse, sql: str) -> None:
    """A SELECT can hold a COPY in its WITH clause, which a read-only connection would allow."""
    kinds = [statement.type for statement in warehouse.connection.extract_statements(sql)]
    if kinds == [duckdb.StatementType.SELECT]:
        tree = json.loads(warehouse.rows("select json_serialize_sql(?) as tree", sql)[0]["tree"])
        types = {str(node["type"]) for node in nodes(tree, "type")}
        if not tree["error"] and not types & _WRITING_NODES:
            return
    raise TieoutError("Give exactly one SELECT that only reads, without EXPLAIN. Nothing was run.")


def _scans(
    warehouse: Warehouse,
    node: dict[str, Any],
    filters_above: list[dict[str, Any]],
    tables: dict[str, dict[str, str]],
) -> Iterator[Scan]:
    """`filters_above` are the filters that take this node's rows before any join or grouping."""
    if node["type"] == "TABLE_SCAN":
        yield _scan(warehouse, node, filters_above, tables)
    if node["type"] == "FILTER":
        filters_above = [*filters_above, node]
    elif node["type"] != "PROJECTION":
        filters_above = []
    for child in node.get("children", []):
        yield from _scans(warehouse, child, filters_above, tables)


def _scan(
    warehouse: Warehouse,
    node: dict[str, Any],
    filters_above: list[dict[str, Any]],
    tables: dict[str, dict[str, str]],
) -> Scan:
    details = node["extra_info"]
    # An optional filter is a hint for skipping blocks. The filter that decides comes after the scan.
    filters = [text for text in _listed(details.get("Filters")) if not text.startswith("optional:")]
    filters += [
        text for above in filters_above for text in _listed(above["extra_info"]["Expression"])
    ]
    if details.get("Dynamic Filters"):
        filters.append("values from another step, such as a join")

    written = details.get("Table", "").replace('"', "")
    source, rows_in_table = written or details.get("Function", node["name"]).lower(), None
    for name, table in tables.items():
        if ".".join(table.values()).replace('"', "") == written:
            [size] = warehouse.rows(f"select count(*) as size from {relation_of(table)}")
            source, rows_in_table = name, size["size"]

    blocks, blocks_read = node.get("total_row_groups_to_scan", 0), node.get("row_groups_scanned", 0)
    access: Access = "scan" if blocks_read >= blocks else "skip"
    if details.get("Type") == "Index Scan":
        access = "index"
    elif not written and not blocks:
        access = "stream"
    rows_read = node.get("rows_scanned", 0) if written else None
    rows_kept = [*filters_above, node][0]["intermediate_rows"]
    return Scan(source, access, filters, rows_in_table, rows_read, rows_kept, blocks, blocks_read)


def _listed(value: str | list[str] | None) -> list[str]:
    """DuckDB writes a list of one as plain text."""
    return [text for text in ([value] if isinstance(value, str) else value or []) if text]
