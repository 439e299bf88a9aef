"""Which nodes and hooks of dbt's manifest are tieout's own."""

from typing import Any


def is_packaged(node: Any) -> bool:
    return bool(node.package_name == "tieout" and node.name.startswith("tieout"))


def has_other_hooks(node: Any) -> bool:
    hooks = (hook for end in ("pre", "post") for hook in getattr(node.config, f"{end}_hook", []))
    return not all(hook.sql.startswith("{{ tieout.") for hook in hooks)
