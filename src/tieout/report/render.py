"""Render the report as one page that needs no other file and no network."""

import hashlib
import os
import re
from base64 import b64encode
from decimal import Decimal
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tieout import __version__
from tieout.report import charts
from tieout.report.limits import MOST
from tieout.report.page import Page
from tieout.report.verdict import verdict_of
from tieout.text import counted, money, printable

TEMPLATES = Path(__file__).parent / "templates"

_TURNING = re.compile("[\u202a-\u202e\u2066-\u2069]")
"""These would reverse the figures that follow a sender's text."""


def render(page: Page, caches: Path) -> str:
    """Compiling the templates would take most of the time, so they are kept once compiled."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=FileSystemBytecodeCache(str(caches)) if os.access(caches, os.W_OK) else None,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "money": _money, "amounts": _amounts, "counted": counted, "text": _text, "moment": _moment,
        "words": _words, "download": _download, "falls": charts.falls, "timeline": charts.timeline,
    }  # fmt: skip
    environment.globals |= {
        "most": MOST,
        "shown": {one.id for feed in page.feeds for one in feed.deliveries.shown},
    }
    style, script = ((TEMPLATES / name).read_text("utf-8") for name in ("style.css", "page.js"))
    return environment.get_template("page.html").render(
        page=page,
        verdict=verdict_of(page),
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _text(value: object, most: int = 80) -> str:
    """A sender's text, cut short so that one huge cell cannot swell the page."""
    text = "" if value is None else str(value)
    text = printable(text if len(text) <= most else f"{text[: most - 1]}…")
    return _TURNING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _words(name: str) -> str:
    return name.replace("_", " ")


def _money(amount: int | str | None, is_change: bool = False) -> str:
    if amount is None:
        return "–"
    value = Decimal(amount)
    sign = "−" if value < 0 else "+" if value and is_change else ""
    return sign + money(value.copy_abs())


def _amounts(amounts: dict[str, str], total: str, is_change: bool = False) -> Markup:
    """One total's amount, or a line for each of its currencies."""
    if total in amounts:
        return Markup(_money(amounts[total], is_change))
    own = [name for name in amounts if name.startswith(f"{total} ")]
    lines = [
        Markup('<span class="sum">{} <i>{}</i></span>').format(
            _money(amounts[name], is_change), _text(name.removeprefix(f"{total} "), 16)
        )
        for name in own[: MOST.currencies]
    ]
    if more := len(own[MOST.currencies :]):
        lines.append(
            Markup("<small>and {}</small>").format(
                counted(more, "more currency", "more currencies")
            )
        )
    return Markup(" ").join(lines) or Markup("–")


def _moment(time: object) -> str:
    """To the minute, and a midnight as its date."""
    return str(time or "")[:16].replace("T", " ").removesuffix(" 00:00")


def _download(text: str) -> str:
    """The mark at its start tells a spreadsheet that it is UTF-8."""
    content = b64encode(text.encode("utf-8-sig", errors="backslashreplace")).decode()
    return f"data:text/csv;charset=utf-8;base64,{content}"
