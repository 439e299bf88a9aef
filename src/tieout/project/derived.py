"""The files that repeat a declaration, and that `tieout init` therefore keeps up to date."""

from pathlib import Path

from tieout.caches import write_whole
from tieout.declaration.feed import Feed
from tieout.project.breaks import breaks_model, breaks_properties
from tieout.project.layout import Project
from tieout.project.properties import Source

_MARK = "`tieout init` rewrites this file. To keep edits of your own, delete this line."
_COMMENTS = {".sql": "-- {}", ".yml": "# {}", ".md": "<!-- {} -->"}


def rewrite_derived(
    project: Project, feeds: list[tuple[Feed, Source]], homes: dict[str, Path]
) -> list[Path]:
    """Gives those that it wrote or deleted. `homes` has each feed's folder, for new ones."""
    paths = (path for folder in project.folders("model") for path in folder.rglob("*"))
    present = {path.name: path for path in paths if path.suffix in _COMMENTS and path.is_file()}
    wanted: dict[Path, str] = {}
    for feed, _ in feeds:
        for name, text in _files(feed, present).items():
            wanted[present.get(name, homes[feed.name] / name)] = text

    changed = []
    for path, body in wanted.items():
        text = f"{_COMMENTS[path.suffix].format(_MARK)}\n{body}"
        if not path.exists() or (_is_derived(path) and _text(path) != text):
            write_whole(path.resolve(), text.encode())
            changed.append(path)
    for name, path in present.items():
        if name.lstrip("_").startswith("breaks_") and path not in wanted and _is_derived(path):
            path.unlink()
            changed.append(path)
    return changed


def _files(feed: Feed, present: dict[str, Path]) -> dict[str, str]:
    files = {}
    for one in feed.reconcile.values():
        model, page = f"{one.model}.sql", f"_{one.model}.yml"
        files[model] = breaks_model(feed, one)
        # Whoever has taken the model over may describe it elsewhere.
        if page in present or model not in present or _is_derived(present[model]):
            files[page] = breaks_properties(feed, one)
    return files


def _is_derived(path: Path) -> bool:
    return _MARK in _text(path).partition("\n")[0]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
