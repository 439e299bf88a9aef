"""Where each declared column is among the keys of JSON objects or the fields of Parquet."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from tieout.declaration.feed import Column, Feed
from tieout.reading.header import BLANKS, Header, claims_to, distance

Choice = list[list[str]]
"""The keys that could be one name, the nearest first. Those that are equally near stand together."""


@dataclass(frozen=True)
class Place:
    """One of the places in which a column's value may be."""

    top: Choice
    path: tuple[str, ...] = ()
    """The names that lead on from there."""


def places_among(keys: Sequence[str], feed: Feed) -> dict[str, list[Place]]:
    """By column, in the order in which they count: its paths, its name, its other aliases."""
    claims = claims_to([key.strip(BLANKS) for key in keys], feed, has_order=False)
    found: dict[str, list[Place]] = {}
    for column in feed.columns:
        own, places = claims.get(column.name, []), found.setdefault(column.name, [])
        for spelling in sorted(column.spellings, key=lambda name: "." not in name):
            head, *path = spelling.split(".")
            if path and all(path) and (top := choice_of(head, keys)):
                places.append(Place(top, tuple(path)))
            near = [
                (claim.distance, keys[claim.position])
                for claim in own
                if claim.spelling == spelling and claim.distance <= max(own[0].distance, 1)
            ]
            places += [Place(_grouped(near))] if near else []
    return found


def choice_of(name: str, keys: Iterable[str], is_total: bool = False) -> Choice:
    near = sorted((far, key) for key in keys if (far := distance(key, name, is_total)) is not None)
    return _grouped([(far, key) for far, key in near if far <= max(near[0][0], 1)])


def header_of(keys: Sequence[str], present: Collection[Column], feed: Feed) -> Header:
    """For messages: the keys at the top, of which none is extra that leads to a column."""
    places = [place for own in places_among(keys, feed).values() for place in own]
    used = {key for place in places for group in place.top for key in group}
    return replace(
        Header.of(keys, feed),
        missing=[c.name for c in feed.columns if not c.optional and c not in present],
        repeated=[],
        taken=frozenset(at for at, key in enumerate(keys) if key in used),
    )


def _grouped(near: list[tuple[int, str]]) -> Choice:
    groups: dict[int, list[str]] = {}
    for far, key in near:
        groups.setdefault(far, []).append(key)
    return list(groups.values())
