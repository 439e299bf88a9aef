"""Decode JSON, keeping every number's digits as they were written."""

import json
import re
from itertools import chain
from typing import Any

from tieout.reading import problems

Pairs = tuple[tuple[str, Any], ...]

DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode
)
"""An object is a tuple of pairs, which keeps a repeated key in sight. A number is its bytes."""

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def is_record(value: Any, text: str) -> bool:
    """An object, within the limit on nesting, and without half a surrogate pair, which is no text."""
    if type(value) is not tuple:
        return False
    if len(text) > 2 * problems.MAX_NESTING < 2 * (text.count("{") + text.count("[")):
        level: list[Any] = [value]
        for _ in range(problems.MAX_NESTING):
            inner = (v if type(v) is list else [pair[1] for pair in v] for v in level)
            level = [v for v in chain.from_iterable(inner) if type(v) in (list, tuple)]
        if level:
            return False
    if "\\u" in text and _SURROGATE.search(text):
        try:
            json_text(value).encode()
        except UnicodeError:
            return False
    return True


def json_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, tuple):
        return "{" + ",".join(f"{json_text(k)}:{json_text(v)}" for k, v in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(json_text, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def record_in(text: str) -> Pairs | None:
    """None unless the whole text is one."""
    try:
        value, end = DECODER.raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return value if end == len(text) and is_record(value, text) else None
