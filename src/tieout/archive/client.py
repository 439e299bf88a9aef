"""The client of an object store, and its errors in words that hold no credentials."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tieout.errors import TieoutError

if TYPE_CHECKING:
    from obstore.store import ObjectStore

_SETTINGS = ("AWS_", "GOOGLE_", "AZURE_", "TIEOUT_STORE_")
_OF_HTTP = ("ALLOW_HTTP", "PROXY_URL", "PROXY_EXCLUDES", "PROXY_CA_CERTIFICATE")
_AWS_CREDENTIALS = (
    *("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE"),
    *("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
)
_CAUSES = (
    (
        r"/latest/api/token|/computeMetadata/|/metadata/identity/|source: Missing",
        "No complete credentials were found. Set them in the environment.",
    ),
    (
        r"status: 40[13]|ExpiredToken|InvalidToken",
        "The store refused. Check the credentials in the environment, and what they may do.",
    ),
    (r"status: 404", "There is no such bucket. Check its name."),
    (r"status: (5..|429)", "The store kept failing. Try again later."),
    (r"BareRedirect|status: 301", "The bucket is in another region. Set AWS_REGION."),
    (r"source: BadScheme", "The endpoint is not https. To allow that, set AWS_ALLOW_HTTP=true."),
    (
        r"kind: Timeout",
        "The store did not answer in time. Try again, or raise TIEOUT_STORE_TIMEOUT.",
    ),
    (r"InvalidCertificate", "Its certificate is not trusted. Name the authority in SSL_CERT_FILE."),
    (
        r"HttpError",
        "The store could not be reached, or the connection broke. Check the endpoint and the network.",
    ),
    (
        r"InvalidPath",
        "A name there has an empty folder, `.`, `..` or a control character. Rename that object.",
    ),
    (r"", "Check the URL, and the store's settings in the environment."),
)
"""What in the library's account of an error shows its cause. The first that is found counts."""


class StoreError(TieoutError):
    """An object store could not be reached, or refused."""


class TakenError(StoreError):
    """The condition of a request did not hold: the object is there already, or is another by now."""


def client(bucket: str) -> "ObjectStore":
    """For a URL without a path."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith(_SETTINGS))
    return _client(bucket, tuple(settings))


@lru_cache(maxsize=16)
def _client(bucket: str, settings: tuple[tuple[str, str], ...]) -> "ObjectStore":
    from obstore.store import from_url

    given = {name: value for name, value in settings if value}
    # The library would ask the machine's metadata service even so.
    if (
        bucket.startswith("s3")
        and given.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true"
        and given.get("AWS_SKIP_SIGNATURE", "").lower() != "true"
        and not given.keys() & _AWS_CREDENTIALS
    ):
        raise StoreError(
            f"There are no credentials for {bucket}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    seconds = given.get("TIEOUT_STORE_TIMEOUT", "60")
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", seconds) or not float(seconds):
        raise StoreError("TIEOUT_STORE_TIMEOUT must be a number of seconds above 0.")
    patience = timedelta(seconds=float(seconds))
    # A large file may take any time, so long as it keeps coming.
    options: Any = {"timeout": timedelta(days=1), "read_timeout": patience}
    # Any options displace all those that the library would have read from the environment.
    prefix = {"s3": "AWS_", "gs": "GOOGLE_"}.get(bucket[:2], "AZURE_")
    options |= {name.lower(): given[prefix + name] for name in _OF_HTTP if prefix + name in given}
    retries: Any = {"max_retries": 5, "retry_timeout": 2 * patience}
    return from_url(bucket, client_options=options, retry_config=retries)


@contextmanager
def asking(doing: str, url: object, may_be_absent: bool = False) -> Iterator[None]:
    """A store's own message may quote the signed request, so none of it is passed on but its code."""
    from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError

    try:
        yield
    except (AlreadyExistsError, PreconditionError):
        raise TakenError(f"{url} was changed by someone else. Run this again.") from None
    except (BaseError, FileNotFoundError, ValueError) as error:
        said = str(error)
        is_absent = isinstance(error, FileNotFoundError) and "NoSuchBucket" not in said
        if is_absent and may_be_absent:
            raise FileNotFoundError(f"{url} is missing") from None
        cause = next(cause for sign, cause in _CAUSES if re.search(sign, said))
        raise StoreError(f"Could not {doing} {url}{_code(said)}. {cause}") from None


def _code(said: str) -> str:
    status = re.search(r"status: (\d{3})", said)
    code = re.search(r"<Code>([A-Za-z]{1,50})</Code>", said)
    found = " ".join(match[1] for match in (status, code) if match)
    return f" ({found})" if found else ""
