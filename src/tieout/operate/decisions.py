"""Record a person's decision about a delivery or an archive. The next build acts on it."""

import getpass
from collections.abc import Iterable

from tieout.archive.access import Access, needs_upgrade
from tieout.archive.delivery import Decision, Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.ownership import hand_over, owner_of
from tieout.archive.source_date import utc_now
from tieout.archive.store import FORMAT, format_of
from tieout.errors import TieoutError
from tieout.judging.verdict import can_be_released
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
    who = decider(project, reason, by)
    named = deliveries_named(project, handle, map(project.manifest, project.feed_names()))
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
    if action == "release" and delivery.verdict and not can_be_released(delivery.verdict):
        raise TieoutError(
            f"{name} {printable(delivery.verdict.detail)} It cannot be released. Correct "
            f"the declaration, get the file sent again, or run: tieout discard {delivery.id} --reason '<why>'"
        )
    manifest.note(delivery, Decision(action, who, utc_now().isoformat(), reason, add, new_normal))
    manifest.commit()
    return delivery


def decider(project: Project, reason: str, by: str | None) -> str:
    """Who decides, once it is clear that a decision can be recorded."""
    _insist_on(reason)
    project.access.insist_on_owning()
    return by or _login_name()


def adopt(project: Project, reason: str, by: str | None) -> Access:
    _insist_on(reason)
    access = project.access
    if format_of(access.root) < FORMAT:
        raise needs_upgrade(access.root)
    if project.target not in project.profile.get("outputs", {}):
        raise TieoutError(f"The profile {project.profile_name} has no target {project.target}.")
    if not (access.root / "format.json").exists():
        raise TieoutError(
            f"There is no archive at {access.root}. Move it there, or set tieout_archive."
        )
    if owner_of(access.root) == access.target:
        raise TieoutError(f"The archive {access.root} belongs to {access.target} already.")
    hand_over(access.root, access.target, by or _login_name(), reason)
    return access


def deliveries_named(project: Project, handle: str, manifests: Iterable[Manifest]) -> list[Found]:
    named = [(m, d) for m in manifests for d in m.deliveries if d.is_named(handle)]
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


def _insist_on(reason: str) -> None:
    if not reason.strip():
        raise TieoutError("Say why, with --reason. It is kept in the archive for good.")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:
        raise TieoutError("This account has no login name. Say who decides, with --by.") from error
