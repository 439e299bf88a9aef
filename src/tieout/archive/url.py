"""An object or a folder in a store. It answers to the part of `Path` that the archive needs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.archive.client import StoreError, TakenError, asking, client

if TYPE_CHECKING:
    from obstore import ObjectMeta, PutMode


@dataclass(frozen=True, order=True)
class Url:
    bucket: str
    """With its scheme."""
    key: str
    size: int = field(default=0, compare=False)
    tag: str = field(default="", compare=False)
    """The store's mark of this content. Like the size and the time, it is known from a listing."""
    written_at: float = field(default=0, compare=False)

    @classmethod
    def of(cls, text: str) -> "Url":
        scheme, _, rest = text.partition("://")
        bucket, _, key = rest.partition("/")
        return cls(f"{scheme}://{bucket}", key.strip("/"))

    def __str__(self) -> str:
        return f"{self.bucket}/{self.key}".rstrip("/")

    def __truediv__(self, name: str) -> "Url":
        return Url(self.bucket, f"{self.key}/{name}".lstrip("/"))

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    def relative_to(self, folder: "Url") -> str:
        return self.key.removeprefix(folder.key).lstrip("/")

    def exists(self) -> bool:
        return self.present() is not None

    def present(self) -> "Url | None":
        """The object as it is now."""
        try:
            with asking("read", self, may_be_absent=True):
                return self._seen(client(self.bucket).head(self.key))
        except FileNotFoundError:
            return None

    def read_bytes(self) -> bytes:
        with asking("read", self, may_be_absent=True):
            return bytes(client(self.bucket).get(self.key).bytes())

    def objects(self, is_deep: bool = False) -> list["Url"]:
        """Those in this folder, or at any depth below it. It takes a request for each thousand."""
        with asking("list", self):
            store, prefix = client(self.bucket), self.key or None
            found = (
                store.list(prefix).collect()
                if is_deep
                else store.list_with_delimiter(prefix)["objects"]
            )
        # A console stands an empty object in for each folder that it makes.
        return sorted(self._seen(meta) for meta in found if meta["path"] != self.key)

    def folders(self) -> list["Url"]:
        with asking("list", self):
            found = client(self.bucket).list_with_delimiter(self.key or None)
        return sorted(Url(self.bucket, key) for key in found["common_prefixes"])

    def write(self, content: bytes | Path, mode: "PutMode" = "overwrite") -> str:
        """Gives the new tag."""
        with asking("write", self):
            done = client(self.bucket).put(self.key, content, mode=mode, max_concurrency=4)
        return _bare(done["e_tag"])

    def create(self, content: bytes) -> bool:
        """False, and nothing is written, if the name is taken."""
        try:
            self.write(content, "create")
        except TakenError:
            return False
        return True

    def remove(self) -> None:
        with asking("remove", self):
            client(self.bucket).delete(self.key)

    def download(self, path: Path) -> None:
        """The very object that was listed. Raises TakenError if it has been replaced or removed."""
        try:
            with asking("read", self, may_be_absent=True), path.open("wb") as out:
                answer = client(self.bucket).get(self.key)
                is_same = self._seen(answer.meta).tag == self.tag
                for block in answer.stream(1 << 20) if is_same else ():
                    out.write(block)
                if is_same and out.tell() == self.size:
                    return
        except (StoreError, FileNotFoundError):
            if (now := self.present()) and now.tag == self.tag:
                raise
        raise TakenError(f"{self} was replaced or removed while it was read. Run this again.")

    def _seen(self, meta: "ObjectMeta") -> "Url":
        written_at = meta["last_modified"].timestamp()
        return Url(self.bucket, meta["path"], meta["size"], _bare(meta["e_tag"]), written_at)


def _bare(tag: str | None) -> str:
    """A store may quote it in one answer and not in another."""
    return (tag or "").strip('"')
