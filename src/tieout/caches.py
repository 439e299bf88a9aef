"""The small JSON files of `.tieout/<target>/`. Each is written whole, and a damaged one is as none."""

import json
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tieout.archive.permissions import create_like
from tieout.archive.places import Place


def read_cache(path: Place, default: Any = None) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return default


def write_cache(path: Place, content: object, like: Sequence[Path] = ()) -> None:
    if isinstance(path, Path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(content).encode(), like)
    else:
        path.write(json.dumps(content).encode())


def write_whole(path: Path, content: bytes, like: Sequence[Path] = ()) -> None:
    """Nobody may read it whom one of the files that it is `like` keeps out."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        if like:
            create_like(draft, *like)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
