"""Which settings name an object store, and whether tieout can use them."""

import re

SCHEMES = ("s3", "s3a", "gs", "az", "azure", "adl", "abfs", "abfss")

_SECRET = re.compile(r"^\w+://[^/]*:|[?&](sig|signature|token|x-amz-[\w-]+|x-goog-[\w-]+)=", re.I)


def is_url(setting: str | None) -> bool:
    return "://" in (setting or "")


def url_fault(url: str) -> str | None:
    """It does not repeat the URL, which may hold a secret."""
    scheme, _, rest = url.partition("://")
    bucket, *steps = rest.rstrip("/").split("/")
    if scheme not in SCHEMES:
        return (
            f"it is a URL of the kind {scheme[:20]}://, which is not supported. Write a plain path, "
            "or a URL that starts with s3://, gs://, az:// or abfss://."
        )
    if _SECRET.search(url):
        return (
            "its URL holds a port or credentials. Leave them out, and give the store's endpoint "
            "and credentials in the environment."
        )
    if not re.fullmatch(r"\w[\w.@-]*", bucket):
        return f"its URL names no one bucket. Write it as {scheme}://bucket/folder."
    if {"", ".", ".."} & set(steps):
        return "its URL has an empty folder, `.` or `..` in it. Write the plain name."
    return None
