"""A plugin of dbt-duckdb for scratch builds: whatever a model's SQL says, it stays in one folder."""

import os
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from tieout.archive.copies import copies_folder
from tieout.archive.store import Store, feeds_in


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self._folder = Path(plugin_config["folder"])

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        """DuckDB follows links before it decides, so the archived files are named one by one."""
        archive = self._folder / "archive"
        origins = [Store(archive, feed).origin for feed in feeds_in(archive)]
        local = [origin for origin in origins if isinstance(origin, Path)]
        linked = [os.path.realpath(path) for origin in local for path in origin.glob("[!.]*")]
        folders = [self._folder] if local == origins else [self._folder, copies_folder()]
        conn.execute("set allowed_directories = ?", [list(map(str, folders))])
        conn.execute("set allowed_paths = ?", [linked])
        conn.execute("set enable_external_access = false")
