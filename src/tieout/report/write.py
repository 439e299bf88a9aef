"""Render the report as one page that needs no other file, script or network."""

import os
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tieout import __version__
from tieout.archive.source_date import utc_now
from tieout.errors import TieoutError
from tieout.health.failures import keep_errors
from tieout.health.inspection import inspect
from tieout.project.layout import Project
from tieout.report import charts
from tieout.report.page import Page, page_of
from tieout.report.stretches import LONG_STRETCH
from tieout.report.verdict import verdict_of
from tieout.text import counted, money, printable

TEMPLATES = Path(__file__).parent / "templates"


def write_report(
    project: Project, output: Path | None = None, errors: Sequence[str] | None = None
) -> Path:
    """`errors` are those of a run that has just ended."""
    if errors is not None:
        keep_errors(project, errors)
    return write_page(page_of(project, utc_now(), inspect(project, is_quick=True)), output, project)


def write_failure(project: Project, error: str) -> None:
    """For a run that could not start. Nothing of the project is read, since that may be the fault."""
    write_page(
        Page(project.root.name, project.chosen_target or "", utc_now(), [error]), None, project
    )


def write_page(page: Page, output: Path | None, project: Project) -> Path:
    """A file is replaced whole, so that a reader never sees half a page."""
    path = output or project.root / "report.html"
    if path.is_dir() or not path.parent.is_dir():
        raise TieoutError(f"The report cannot go to {path}. Name a file in a folder that exists.")
    html = render(page, project.root / ".tieout")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_text(html, encoding="utf-8")
        return path
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(html, encoding="utf-8", errors="backslashreplace")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


def render(page: Page, caches: Path) -> str:
    """Compiling the templates would take a third of the time, so they are kept once compiled."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=FileSystemBytecodeCache(str(caches)) if os.access(caches, os.W_OK) else None,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "money": _money, "change": _change, "counted": counted, "text": _text, "moment": _moment,
        "untargeted": lambda command: command.partition(" --target ")[0],
        "bars": charts.bars, "falls": charts.falls, "timeline": charts.timeline,
    }  # fmt: skip
    return environment.get_template("page.html").render(
        page=page,
        verdict=verdict_of(page),
        style=Markup((TEMPLATES / "style.css").read_text(encoding="utf-8")),
        stretch=LONG_STRETCH,
        version=__version__,
    )


def _text(value: object, most: int = 80) -> str:
    """A sender's text, cut short so that one huge cell cannot swell the page."""
    text = "" if value is None else str(value)
    return printable(text if len(text) <= most else f"{text[: most - 1]}…")


def _money(amount: str | None) -> str:
    return "–" if amount is None else money(amount).replace("-", "−")


def _change(amount: int | str | None, sign: int = 1) -> str:
    """With its sign, or with the opposite one for what is taken off."""
    if amount is None:
        return _money(None)
    value = Decimal(amount)
    mark = "" if not value else "+" if (value > 0) == (sign > 0) else "−"
    return mark + money(value.copy_abs())


def _moment(time: object) -> str:
    """To the minute, and a midnight as its date."""
    return str(time or "")[:16].replace("T", " ").removesuffix(" 00:00")
