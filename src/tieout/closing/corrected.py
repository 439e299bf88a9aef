"""The records that corrections have changed, as their sender wrote them."""

from tieout.archive.corrections import in_force
from tieout.closing.book import Book
from tieout.judging.trial import typed_records


def records_as_sent(book: Book) -> str | None:
    """A relation like `Book.records`, if the table has any such. Their files are read again."""
    manifest, session = book.manifests[book.name], book.warehouse.connection
    places = in_force(manifest, book.basis[book.name].corrections)
    for number, found in enumerate(typed_records(manifest, {place: {} for place in places})):
        write = "insert into _as_sent" if number else "create or replace temp table _as_sent as"
        session.register("_read", found).execute(f"{write} from _read").unregister("_read")
    return f"({book.dated('_as_sent')})" if places else None
