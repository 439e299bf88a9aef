"""The records that corrections have changed, as their sender wrote them."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.corrections import in_force
from tieout.closing.book import Book
from tieout.judging.trial import Trial


def records_as_sent(book: Book) -> str | None:
    """A relation like `Book.records`, if the table has any such. Their files are read again."""
    manifest, session = book.manifests[book.name], book.warehouse.connection
    lines: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for delivery_id, file_name, line in in_force(manifest, book.basis[book.name].corrections):
        lines[delivery_id][file_name].append(line)
    for number, (delivery_id, own) in enumerate(lines.items()):
        with TemporaryDirectory(prefix="tieout-") as scratch:
            found = Trial(manifest, manifest[delivery_id], Path(scratch)).typed_as_sent(own)
        write = "insert into _as_sent" if number else "create or replace temp table _as_sent as"
        session.register("_read", found).execute(f"{write} from _read").unregister("_read")
    return f"({book.dated('_as_sent')})" if lines else None
