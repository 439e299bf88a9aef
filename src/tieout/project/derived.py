"""The files that repeat a declaration. `tieout init` renews one only if nobody has edited it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from tieout.caches import write_whole
from tieout.declaration.feed import Declared, Feed
from tieout.declaration.files import read_declarations
from tieout.project.breaks import breaks_model, breaks_properties
from tieout.project.layout import Project
from tieout.project.words import words_file

_MARK = "`tieout init` keeps this file up to date, unless it is edited. Checksum {}"
_COMMENTS = {".sql": "-- {}", ".yml": "# {}", ".md": "<!-- {} -->"}


def renew_derived(project: Project, homes: dict[str, Path]) -> list[Path]:
    """Gives those that it wrote or deleted. `homes` has each feed's folder, for new ones."""
    paths = (path for folder in project.folders("model") for path in folder.rglob("*"))
    present = {path.name: path for path in paths if path.suffix in _COMMENTS and path.is_file()}
    wanted = {
        present.get(name, homes[declared["name"]] / name): body
        for declared in read_declarations(project.root)
        for name, body in _files(declared, present)
    }
    changed = []
    for path, body in wanted.items():
        text = _marked(path, body)
        if not path.exists() or (_is_untouched(path) and _text(path) != text):
            write_whole(path.resolve(), text.encode())
            changed.append(path)
    for name, path in present.items():
        if name.lstrip("_").startswith("breaks_") and path not in wanted and _is_untouched(path):
            path.unlink()
            changed.append(path)
    return changed


def _files(declared: Declared, present: dict[str, Path]) -> Iterator[tuple[str, str]]:
    feed = Feed.of(declared)
    yield f"_{feed.name}_words.md", words_file(declared)
    for one in feed.reconcile.values():
        model, page = f"{one.model}.sql", f"_{one.model}.yml"
        yield model, breaks_model(feed, one)
        # Whoever has taken the model over may describe it elsewhere.
        if page in present or model not in present or _is_untouched(present[model]):
            yield page, breaks_properties(feed, one)


def _marked(path: Path, body: str) -> str:
    checksum = hashlib.sha256(body.encode()).hexdigest()[:32]
    return f"{_COMMENTS[path.suffix].format(_MARK.format(checksum))}\n{body}"


def _is_untouched(path: Path) -> bool:
    text = _text(path)
    return text == _marked(path, text.partition("\n")[2])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
