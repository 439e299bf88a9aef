"""Advisory locks, which the server lets go of when their session ends, however that happens.

Each is for one target schema. A plain `dbt build` cannot hold one from model to model, so its models
take turns with landing instead: see `take_turn` in macros/adapters/postgres.sql.
"""

from dataclasses import dataclass

from tieout.sql import literal
from tieout.warehouses.engine import BusyError
from tieout.warehouses.postgres.session import Session

_FOR_A_KILLED_RUN = "3s"
_FOR_READERS = "10min"


@dataclass(frozen=True)
class Locks:
    session: Session
    target_schema: str

    def hold_to_write(self) -> None:
        """A second run is refused, but a command that only reads is waited for."""
        self._hold("lock", "run", _FOR_A_KILLED_RUN, "Another run or command")
        self._hold("lock", "tables", _FOR_READERS, "A command")

    def hold_to_read(self) -> None:
        self._hold("lock_shared", "tables", "200ms", "A run")

    def take_turn(self) -> None:
        """Until the transaction ends, no model of a feed runs."""
        self.session.execute(f"select pg_advisory_xact_lock({self._key('landing')})")

    def _hold(self, function: str, name: str, patience: str, holder: str) -> None:
        try:
            self.session.execute(
                f"set local lock_timeout = '{patience}'; "
                f"select pg_advisory_{function}({self._key(name)})"
            )
        except BusyError:
            raise BusyError(
                f"{holder} holds the warehouse. Nothing was changed. Try again when that ends."
            ) from None

    def _key(self, name: str) -> str:
        return f"hashtext('tieout {name}'), hashtext({literal(self.target_schema)})"
