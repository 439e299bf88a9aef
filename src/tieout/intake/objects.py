"""An inbox in an object store. One listing tells all, and an object is whole as soon as it is there."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from tieout.archive.client import StoreError
from tieout.archive.url import Url
from tieout.declaration.feed import Feed
from tieout.intake.patterns import IN_TRANSIT, WILDCARD, fixed_folder, patterns_of, rivals_of
from tieout.urls import is_url


def offered_objects(feed: Feed, feeds: list[Feed]) -> dict[str, Url]:
    pattern, rivals = feed.files or "", rivals_of(feed, feeds)
    folder = Url.of(fixed_folder(pattern))
    below = Url.of(pattern).relative_to(folder)
    is_deep = "/" in below or below == "**"
    listed = folder.objects(is_deep)
    # The library reads any page of markup as an empty listing, such as a proxy's that asks to sign in.
    if not listed and (folder / f".{uuid.uuid4().hex}").exists():
        raise StoreError(f"What answers for {folder} is no object store. Check the endpoint.")
    holders = {url.key[:at] for url in listed for at, sign in enumerate(url.key) if sign == "/"}
    return {
        url.relative_to(folder): url
        for url in listed
        if _is_of(feed, url) and not any(_is_of(other, url) for other in rivals)
        # A listing shows the stand-in for a folder as an empty object, under a name that is not its own.
        if url.size or not is_deep or (url.key not in holders and url.exists())
    }


def stray_objects(feeds: list[Feed]) -> list[str]:
    """Those in some feed's folder that match no feed. A store that fails is that feed's fault."""
    listed = []
    for folder in {Url.of(fixed_folder(feed.files or "")) for feed in feeds if is_url(feed.files)}:
        with suppress(StoreError):
            listed += [url for url in folder.objects() if not url.name.startswith(".")]
    return [
        str(url)
        for url in listed
        if not IN_TRANSIT.search(url.name) and not any(_is_of(feed, url) for feed in feeds)
    ]


def _is_of(feed: Feed, url: Url) -> bool:
    steps = str(url).split("/")
    return not IN_TRANSIT.search(url.name) and any(
        _fits(steps, pattern.split("/")) for pattern in patterns_of(feed)
    )


def _fits(names: Sequence[str], steps: Sequence[str]) -> bool:
    """As a glob on a disk: no wildcard reaches a hidden name, and `**` stands for any folders."""
    if not names or not steps:
        return not names and not steps
    is_hidden = names[0].startswith(".") and not steps[0].startswith(".")
    if steps[0] == "**":
        return _fits(names, steps[1:] or ["*"]) or (not is_hidden and _fits(names[1:], steps))
    is_match = (
        fnmatchcase(names[0], steps[0]) if WILDCARD.search(steps[0]) else names[0] == steps[0]
    )
    return is_match and not is_hidden and _fits(names[1:], steps[1:])
