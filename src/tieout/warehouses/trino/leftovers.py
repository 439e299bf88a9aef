"""A killed landing's last statement runs on in Trino, and could commit in the middle of the next."""

import hashlib
import time
from contextlib import suppress

from tieout.project.layout import Project
from tieout.sql import literal
from tieout.warehouses.engine import EngineError
from tieout.warehouses.trino.client import Client

_SETTLING_SECONDS = 2


def writer_of(project: Project) -> str:
    """The source of the statements of whoever holds this target's build lock."""
    output = project.output
    place = [output.get("database") or output.get("catalog"), output.get("schema"), project.target]
    return f"tieout-{hashlib.md5(repr(project.rendered(place)).encode()).hexdigest()}"


def end_leftovers(client: Client, writer: str) -> None:
    leftovers = client.rows(
        "select query_id from system.runtime.queries "
        f"where state not in ('FINISHED', 'FAILED') and source = {literal(writer)}"
    )
    for row in leftovers:
        with suppress(EngineError):  # It may have ended since.
            client.run(
                f"call system.runtime.kill_query({literal(row['query_id'])}, 'Its sender was killed.')"
            )
    if leftovers:
        time.sleep(_SETTLING_SECONDS)  # One that had begun to commit goes through with it.
