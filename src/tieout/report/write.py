"""Write the report's file, which lets in no reader whom the archived files keep out."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tieout.archive.source_date import utc_now
from tieout.caches import write_whole
from tieout.errors import TieoutError
from tieout.health.failures import keep_errors
from tieout.health.inspection import inspect
from tieout.project.layout import Project
from tieout.report.page import Page, failures, page_of
from tieout.report.render import render
from tieout.report.sources import archived_files


def refresh_report(
    project: Project, errors: Sequence[str] | None = None, is_idle: bool = False
) -> None:
    """After a run, with its `errors`, or after a close. Neither fails for want of a page."""
    try:
        if errors is not None:
            keep_errors(project, errors)
        found = inspect(project, is_quick=True)
        page = page_of(project, utc_now(), found, is_quick=True, is_idle=is_idle)
        write_page(page, None, project)
    except (TieoutError, OSError) as error:
        print(fault := f"The report could not be refreshed: {error}", file=sys.stderr)
        with suppress(TieoutError, OSError):  # The page before may be green.
            write_failure(project, *errors or (), fault)


def write_failure(project: Project, *errors: str) -> None:
    """For a run that could not start. Nothing of the project is read, since that may be the fault."""
    page = Page(project.root.name, project.chosen_target or "", utc_now())
    page.matters = failures([*errors])
    write_page(page, None, project)


def write_page(page: Page, output: Path | None, project: Project) -> Path:
    """A file is replaced whole, so that a reader never sees half a page."""
    path = output or project.root / "report.html"
    if path.is_dir() or not path.parent.is_dir():
        raise TieoutError(f"The report cannot go to {path}. Name a file in a folder that exists.")
    html = render(page, project.root / ".tieout").encode(errors="backslashreplace")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(html)
    else:
        behind = [file for feed in page.feeds for file in archived_files(project, feed.name)]
        write_whole(path, html, like=behind)
    return path
