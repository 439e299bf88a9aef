"""The archive's files on disk."""

import pytest

from tieout.archive.store import Store
from tieout.errors import TieoutError


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path, "jobs")
    store.append([{"event": "first"}])
    return store


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is damaged"), ("[]", "is damaged"), ('{"format": 3}', "Upgrade tieout")],
)
def test_an_unreadable_or_later_format_is_refused(content, message, store):
    (store.root / "format.json").unlink()
    (store.root / "format.json").write_text(content)
    with pytest.raises(TieoutError, match=message):
        Store(store.root, "jobs")


def test_a_backup_tools_copy_of_an_entry_is_no_entry(store):
    [entry] = store.journal.places()
    for suffix in (" (1)", "_old"):
        entry.with_stem(entry.stem + suffix).write_bytes(entry.read_bytes())
    Store(store.root, "jobs").append([{"event": "second"}])
    assert [event["event"] for event in Store(store.root, "jobs").events()] == ["first", "second"]
