"""A plugin of dbt-duckdb for scratch builds: whatever a model's SQL says, it stays in one folder."""

import os
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self._folder = Path(plugin_config["folder"])

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        """DuckDB follows links before it decides, so the archived files are named one by one."""
        linked = [os.path.realpath(link) for link in self._folder.glob("archive/*/files/*")]
        conn.execute("set allowed_directories = ?", [[str(self._folder)]])
        conn.execute("set allowed_paths = ?", [linked])
        conn.execute("set enable_external_access = false")
