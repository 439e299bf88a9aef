"""Record a person's decision about a delivery. The next build acts on it."""

import getpass
from pathlib import PurePath

from tieout.archive.delivery import Decision, Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.errors import TieoutError
from tieout.judging.verdict import CANNOT_BE_RELEASED
from tieout.project.layout import Project

_MEANT_FIRST = {
    "release": [("quarantined",), (None,), ("discarded", "replaced", "duplicate"), ("ok",)],
    "discard": [("quarantined",), ("ok", None), ("replaced", "duplicate"), ("discarded",)],
}
"""Of several deliveries with one name, a decision means those of the first of these statuses."""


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
    manifest, delivery = _find(project, handle, action)
    if delivery.status == ("ok" if action == "release" else "discarded") and not new_normal:
        raise TieoutError(
            f"{delivery.name} is already {delivery.status}, so there is nothing to {action}."
        )
    if action == "release" and delivery.verdict and delivery.verdict.reason in CANNOT_BE_RELEASED:
        raise TieoutError(
            f"{delivery.name} {delivery.verdict.detail} There are no records to release. Correct "
            f"the declaration, get the file sent again, or run: tieout discard {delivery.id} --reason '<why>'"
        )
    who = by or getpass.getuser()
    manifest.note(delivery, Decision(action, who, utc_now().isoformat(), reason, add, new_normal))
    manifest.commit()
    return delivery


def _find(project: Project, handle: str, action: str) -> tuple[Manifest, Delivery]:
    manifests = [project.manifest(name) for name in project.feed_names()]
    named = [
        (manifest, delivery)
        for manifest in manifests
        for delivery in manifest.deliveries
        if handle in (delivery.id, delivery.name)
        or any(
            PurePath(handle).as_posix().endswith(f"/{f.name}") or handle == f.name
            for f in delivery.files
        )
    ]
    for statuses in _MEANT_FIRST[action]:
        meant = [
            (manifest, delivery) for manifest, delivery in named if delivery.status in statuses
        ]
        # Quarantined files that a later one has overtaken need no decision.
        meant = [(m, d) for m, d in meant if not (d.status == "quarantined" and m.is_overtaken(d))]
        if len(meant) == 1:
            return meant[0]
        if meant:
            choices = "".join(
                f"\n  {d.id}  {m.store.feed}, {d.status or 'not judged'}, "
                f"arrived {d.arrived_at:%Y-%m-%d %H:%M:%S} UTC"
                for m, d in meant
            )
            raise TieoutError(
                f"{handle} names {len(meant)} deliveries. Give one of these ids:{choices}"
            )
    if len(named) == 1:
        return named[0]
    raise TieoutError(
        f"The archive {project.archive} has no delivery with the name or id {handle}. "
        "`tieout status` lists those that need a decision."
    )
