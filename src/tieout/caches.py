"""The small JSON files of `.tieout/<target>/`. Each is written whole, and a damaged one is as none."""

import json
import uuid
from pathlib import Path
from typing import Any

from tieout.archive.permissions import create_like
from tieout.archive.places import Place


def read_cache(path: Place, default: Any = None) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return default


def write_cache(path: Place, content: object, like: Path | None = None) -> None:
    if isinstance(path, Path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(content).encode(), like)
    else:
        path.write(json.dumps(content).encode())


def write_whole(path: Path, content: bytes, like: Path | None = None) -> None:
    """`like` is the file that the content was made from, if nobody else may read that."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        if like:
            create_like(draft, like)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
