"""Make a new feed ready to load: its declaration, and its files in its inbox."""

import filecmp
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from tieout.declaration.faults import UNANSWERED
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.draft.asking import questions
from tieout.draft.render import as_yaml
from tieout.draft.result import Draft
from tieout.errors import TieoutError
from tieout.intake.inbox import folder_of
from tieout.intake.naming import fits_files, name_in_feed
from tieout.project.layout import Project
from tieout.urls import is_url


def declare(project: Project, name: str, drafted: Callable[[], Draft]) -> Path | None:
    """Write the feed's declaration, unless it has one. Then nothing is drafted."""
    if any(feed.name == name for feed in validate(read_declarations(project.root))):
        return None
    path = project.folders("model")[0] / f"{name}.yml"
    if os.path.lexists(path):
        raise TieoutError(f"{path} exists, and does not declare {name}. Give another --name.")
    draft = drafted()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(as_yaml(draft), encoding="utf-8")
    if left := questions(draft):
        raise TieoutError(
            f"{path} was written, with questions about {', '.join(left)}. Replace each {UNANSWERED} "
            "there, and run this again."
        )
    try:
        validate(read_declarations(project.root))
    except TieoutError as error:
        path.unlink()
        raise TieoutError(f"{error}\nThe feed was not added. Run this again.") from error
    return path


def deliver(project: Project, name: str, files: list[Path]) -> None:
    """Copy them into the feed's inbox. All are looked at first, and nothing there is overwritten."""
    declarations = project.rendered(read_declarations(project.root))
    feed = Feed.of(next(declared for declared in declarations if declared["name"] == name))
    if not feed.files or is_url(feed.files):
        raise TieoutError(
            f"The feed {name} does not read a folder. Once it has them, run: tieout run"
        )
    places: dict[Path, Path] = {}
    for file in files:
        if not fits_files(feed, own := name_in_feed(project.root, feed, file)):
            raise TieoutError(
                f"{file.name} does not match {feed.files}, the `files` of {name}. Widen that, or give "
                "a --name for a new feed."
            )
        place = folder_of(project.root, feed.files) / own
        rival = place if place.exists() else places.setdefault(place, file)
        if not filecmp.cmp(rival, file, shallow=False):
            raise TieoutError(f"{rival} and {file} would have one name in the inbox, and differ.")
    for place, file in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, place)
