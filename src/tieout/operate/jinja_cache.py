"""Keep compiled Jinja between runs. dbt compiles each macro anew, for a sixth of a small build."""

import hashlib
import marshal
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType
from typing import Any


@contextmanager
def compiled_jinja(folder: Path) -> Iterator[None]:
    """Jinja's own bytecode cache serves only templates with a loader, and dbt's have none."""
    import dbt_common.clients.jinja as dbt_jinja
    import jinja2

    environment: Any = dbt_jinja.MacroFuzzEnvironment
    compile_anew = environment.compile
    versions = [sys.version, jinja2.__version__, Path(dbt_jinja.__file__).stat().st_mtime_ns]
    path = folder / "jinja.bin"
    stored: dict[bytes, CodeType] = {}
    with suppress(OSError, EOFError, ValueError, TypeError):
        stored = marshal.loads(path.read_bytes())
    used: dict[bytes, CodeType] = {}

    def compile_once(self: jinja2.Environment, source: str, *more: Any, **named: Any) -> CodeType:
        key = hashlib.sha256(ascii([versions, type(self), source, more, named]).encode()).digest()
        used[key] = used.get(key) or stored.get(key) or compile_anew(self, source, *more, **named)
        return used[key]

    environment.compile = compile_once
    try:
        yield
    finally:
        del environment.compile
    if used.keys() - stored.keys():
        with suppress(OSError):
            draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
            # An idle build uses fewer macros than a load, so some earlier ones are kept.
            draft.write_bytes(marshal.dumps(dict([*stored.items()][-1000:]) | used))
            draft.replace(path)
