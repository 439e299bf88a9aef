"""A feed's journal, folded into its files and deliveries as they stand now."""

from dataclasses import asdict, replace
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from tieout.archive.copies import at_once
from tieout.archive.delivery import (
    Correction,
    Decision,
    Delivery,
    Figures,
    File,
    Verdict,
    Window,
    reach,
)
from tieout.archive.name_order import name_order
from tieout.archive.places import Place
from tieout.archive.source_date import local_day, span
from tieout.archive.store import Event, Store
from tieout.declaration.feed import Declared, Feed
from tieout.errors import TieoutError


class Manifest:
    """Changes are noted in memory first, and reach the archive together on `commit`."""

    def __init__(
        self,
        root: Place,
        feed: str,
        zone: ZoneInfo | None = None,
        events: list[Event] | None = None,
    ) -> None:
        """Without a zone, that of the declaration is used. `events` stands for the journal as it once was."""
        self.store = Store(root, feed)
        self.declared: Declared | None = None
        self.files: dict[str, File] = {}
        """By archived name, in order of arrival."""
        self.latest: dict[str, File] = {}
        """The last file to arrive under each name."""
        self._deliveries: dict[str, Delivery] = {}
        self._accepted: dict[str, Verdict] = {}
        self._noted: list[Event] = []
        events = list(self.store.events()) if events is None else events
        for event in events:
            if event["event"] == "declaration":
                self.declared = event["declared"]
        self._zone = zone or (self.feed.zone if self.declared else ZoneInfo("UTC"))
        for event in events:
            self._apply(event)
        self._settle()

    @property
    def feed(self) -> Feed:
        """The feed as it was declared at the last landing."""
        if self.declared is None:
            raise TieoutError(f"The archive {self.store.root} has no feed named {self.store.feed}.")
        return Feed.of(self.declared)

    @property
    def deliveries(self) -> list[Delivery]:
        """In source order."""
        return sorted(self._deliveries.values(), key=lambda delivery: delivery.order)

    @property
    def ok(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.status == "ok"]

    def __contains__(self, delivery_id: str) -> bool:
        return delivery_id in self._deliveries

    def __getitem__(self, delivery_id: str) -> Delivery:
        return self._deliveries[delivery_id]

    def path(self, file: File, verify: bool = True) -> Path:
        """A local file with the archived bytes. Their hash is checked unless `verify` is false."""
        return self.store.path(file.stored, file.size, file.sha256, verify)

    def paths(self, files: list[File]) -> list[Path]:
        """The same for many, fetched side by side. On a disk, their hashes are not checked."""
        places = [self.place(file) for file in files]
        local = [place for place in places if isinstance(place, Path)]
        return local if local == places else at_once(self.path, files)

    def place(self, file: File) -> Place:
        """Where a file is archived. Its size is checked, and it is not read."""
        return self.store.place(file.stored, file.size)

    def is_overtaken(self, delivery: Delivery) -> bool:
        """Whether an ok re-delivery has taken its place, or ok windows have covered its own."""
        if delivery.window:
            ok = self.ok
            if delivery.window.kind == "rebase":
                ok = [d for d in ok if d.window and d.window.kind == "rebase"]
            return delivery.end <= (reach(ok) or datetime.min)
        name = delivery.files[0].name
        return any(
            other.status == "ok"
            and (other.arrived_at, len(other.files)) > (delivery.arrived_at, len(delivery.files))
            for other in self._deliveries.values()
            if (other.files[0].name == name or other.files[1:]) and other.redelivers(delivery)
        )

    def blocking(self, feed: Feed) -> list[Delivery]:
        """Quarantined deliveries that still need a decision."""
        newest = max((delivery.start for delivery in self.ok), default=datetime.min)
        return [
            delivery
            for delivery in self.deliveries
            if delivery.status == "quarantined"
            and not (feed.is_snapshots and newest > delivery.start)
            and not self.is_overtaken(delivery)
        ]

    def note_declaration(self, declared: Declared) -> None:
        if declared != self.declared:
            self.declared = declared
            self._noted.append({"event": "declaration", "declared": declared})

    def note_file(self, file: File) -> None:
        self._note({"event": "file", **asdict(file)})

    def note_dates(self, dates: dict[str, str | None]) -> None:
        """New source dates, by archived name."""
        self._note({"event": "dates", "source_dates": dates})
        self._settle()

    def note_delivery(self, delivery_id: str, files: list[File]) -> None:
        self._note({"event": "delivery", "id": delivery_id, "files": [f.stored for f in files]})

    def note(
        self, delivery: Delivery, fact: Figures | Verdict | Decision | Window | Correction
    ) -> None:
        self._note({"event": type(fact).__name__.lower(), "id": delivery.id, **asdict(fact)})
        if not isinstance(fact, Figures | Correction):
            self._settle()

    def commit(self) -> None:
        if self._noted:
            self.store.append(self._noted)
            self._noted = []

    def _note(self, event: Event) -> None:
        self._noted.append(event)
        self._apply(event)

    def _apply(self, event: Event) -> None:
        fields = {name: value for name, value in event.items() if name not in ("event", "id")}
        match event["event"]:
            case "file":
                file = File(**fields)
                self.files[file.stored] = self.latest[file.name] = file
            case "delivery" if event["id"] not in self:
                files = [self.files[stored] for stored in event["files"]]
                files.sort(key=lambda file: name_order(file.name))
                self._deliveries[event["id"]] = Delivery(event["id"], files, *self._bounds(files))
            case "dates":
                self._move(event["source_dates"])
            case "figures":
                self[event["id"]].figures = Figures(**fields)
            case "window":
                self[event["id"]].window = Window(**fields)
            case "correction":
                self[event["id"]].corrections.append(Correction(**fields))
            case "verdict":
                delivery = self[event["id"]]
                delivery.verdict = Verdict(**fields)
                delivery.status = delivery.verdict.status
                self._accepted.pop(delivery.id, None)
                if delivery.status == "ok":
                    self._accepted[delivery.id] = delivery.verdict
            case "decision":
                delivery = self[event["id"]]
                delivery.decision = Decision(**fields)
                delivery.status = None if delivery.is_released else "discarded"
                self._accepted.pop(delivery.id, None)

    def _bounds(self, files: list[File]) -> tuple[datetime, datetime, date]:
        arrived_at = max(datetime.fromisoformat(file.arrived_at) for file in files)
        start, end = span(files[0].source_date, arrived_at, self._zone)
        return start, end, local_day(start, self._zone)

    def _move(self, dates: dict[str, str | None]) -> None:
        for stored, source_date in dates.items():
            self.files[stored] = replace(self.files[stored], source_date=source_date)
        self.latest = {name: self.files[file.stored] for name, file in self.latest.items()}
        for delivery in self._deliveries.values():
            delivery.files = [self.files[file.stored] for file in delivery.files]
            delivery.start, delivery.end, delivery.day = self._bounds(delivery.files)
        # The same bytes on another source date are a delivery of their own.
        originals = [d for d in self._deliveries.values() if d.status != "duplicate"]
        held = {(d.start, file.sha256) for d in originals for file in d.files}
        for copy in self._deliveries.values():
            if copy.status == "duplicate" and (copy.start, copy.files[0].sha256) not in held:
                copy.status = None

    def _settle(self) -> None:
        """A delivery is replaced only while one that was accepted after it stands in its place."""
        replaced: set[str] = set()
        for delivery_id, verdict in reversed(self._accepted.items()):
            delivery = self[delivery_id]
            delivery.status = "replaced" if delivery_id in replaced else "ok"
            delivery.ranks_as = None
            replaced.update(
                id
                for id in verdict.replaces
                if delivery.is_seed or self[id].start == delivery.start
            )
        if copies := [d for d in self._deliveries.values() if d.status == "duplicate"]:
            self._rank_as(copies)

    def _rank_as(self, copies: list[Delivery]) -> None:
        """Which of two equal files came first is chance, so both orders must give one ranking."""
        ok: dict[datetime, list[Delivery]] = {copy.start: [] for copy in copies}
        for delivery in self._deliveries.values():
            if delivery.status == "ok" and delivery.start in ok:
                ok[delivery.start].append(delivery)
        for copy in copies:
            beside = ok[copy.start]
            if not any(d.redelivers(copy) and d.arrived_at > copy.arrived_at for d in beside):
                for original in beside:
                    if original.content == copy.content and copy.order > original.order:
                        original.ranks_as = copy
