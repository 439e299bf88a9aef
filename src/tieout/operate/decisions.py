"""Record a person's decision about a delivery. The next build acts on it."""

import getpass
from pathlib import PurePath

from tieout.archive.delivery import Decision, Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.errors import TieoutError
from tieout.judging.verdict import CANNOT_BE_RELEASED
from tieout.project.layout import Project
from tieout.text import printable

Found = tuple[Manifest, Delivery]


def decide(
    project: Project,
    handle: str,
    action: str,
    reason: str,
    by: str | None,
    add: bool = False,
    new_normal: bool = False,
) -> Delivery:
    if not reason.strip():
        raise TieoutError("Say why, with --reason. It is kept with the delivery for good.")
    project.access.insist_on_owning()
    named = _named(project, handle)
    manifest, delivery = _meant(handle, named)
    name = printable(delivery.name)
    if delivery.status == ("ok" if action == "release" else "discarded"):
        if not new_normal:
            others = [found for found in named if found[1] is not delivery]
            raise TieoutError(
                f"{name} is already {delivery.status}, so there is nothing to {action}."
                + (f" For another of that name, give its id:{_choices(others)}" if others else "")
            )
        # Only the baseline is to move, so files that count together must go on doing so.
        add = any(d.start == delivery.start and d is not delivery for d in manifest.ok)
    if action == "release" and delivery.verdict and delivery.verdict.reason in CANNOT_BE_RELEASED:
        raise TieoutError(
            f"{name} {printable(delivery.verdict.detail)} There are no records to release. Correct "
            f"the declaration, get the file sent again, or run: tieout discard {delivery.id} --reason '<why>'"
        )
    who = by or login_name()
    manifest.note(delivery, Decision(action, who, utc_now().isoformat(), reason, add, new_normal))
    manifest.commit()
    return delivery


def _named(project: Project, handle: str) -> list[Found]:
    """The deliveries with this id or name. The name may be one part's, or follow its folder."""
    path = f"/{PurePath(handle).as_posix()}"
    named = [
        (manifest, delivery)
        for manifest in map(project.manifest, project.feed_names())
        for delivery in manifest.deliveries
        if handle in (delivery.id, delivery.name)
        or any(path.endswith(f"/{file.name}") for file in delivery.files)
    ]
    if not named:
        raise TieoutError(
            f"The archive {project.archive} has no delivery with the name or id {handle}. "
            "`tieout status` lists those that need a decision."
        )
    return named


def _meant(handle: str, named: list[Found]) -> Found:
    """The one in quarantine, or else the newest version. So a repeated command reaches no other."""
    waiting = [(m, d) for m, d in named if d.status == "quarantined" and not m.is_overtaken(d)]
    meant = waiting or [
        (manifest, d) for manifest, d in named
        if not any(m is manifest and d.redelivers(o) and o.arrived_at > d.arrived_at for m, o in named)
    ]  # fmt: skip
    if len(meant) > 1:
        raise TieoutError(
            f"{handle} names {len(meant)} deliveries. Give one of these ids:{_choices(meant)}"
        )
    return meant[0]


def _choices(found: list[Found]) -> str:
    return "".join(
        f"\n  {d.id}  {m.store.feed}, {d.status or 'not judged'}, "
        f"arrived {d.arrived_at:%Y-%m-%d %H:%M:%S} UTC"
        for m, d in found
    )


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:
        raise TieoutError("This account has no login name. Say who decides, with --by.") from error
