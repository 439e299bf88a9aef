"""Work that every dbt command would repeat, done once. None of it changes what a command decides.

These hold in the harness's forked commands only, and not in `Project.cold` or the install tests.
"""

import hashlib
import json
import marshal
import os
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import parsedatetime
from dbt_common.clients import system
from dbt_common.events import base_types, functions
from dbt_common.tests import enable_test_caching
from jinja2 import Environment


def keep_compiled_jinja(folder):
    """In memory, and in a folder through which one command hands its templates to the next."""
    compile_anew, kept = Environment.compile, {}

    def compile_once(environment, source, *more, **named):
        if named or not isinstance(source, str):
            return compile_anew(environment, source, *more, **named)
        key = (type(environment), bool(environment.autoescape), *environment.filters, source, *more)
        if key not in kept:
            path = folder / hashlib.sha256(ascii(key).encode()).hexdigest()
            try:
                kept[key] = marshal.loads(path.read_bytes())
            except (OSError, EOFError, ValueError):
                kept[key] = compile_anew(environment, source, *more)
                with suppress(OSError), path.open("xb") as file:
                    marshal.dump(kept[key], file)
        return kept[key]

    Environment.compile = compile_once


def make_events_directly():
    """dbt takes each of a build's 1,500 log events through protobuf's JSON reader, twice."""
    read_as_json = base_types.ParseDict

    def make(fields, empty):
        try:
            if "info" in fields:
                return type(empty)(info=fields["info"] | {"ts": datetime.now(UTC)})
            return type(empty)(**fields)
        except (TypeError, ValueError, AttributeError):
            return read_as_json(fields, empty)

    base_types.ParseDict = make


def write_json_at_once():
    """`json.dump` has no encoder in C, and a build writes its manifest twice."""

    def dump(data, file, **options):
        file.write(json.dumps(data, **options))

    system.json = SimpleNamespace(**vars(json) | {"dump": dump})


def take_shortcuts():
    enable_test_caching()
    keep_compiled_jinja(Path(os.environ["TIEOUT_TEST_TEMPLATES"]))
    make_events_directly()
    write_json_at_once()
    parsedatetime.Constants = cache(parsedatetime.Constants)
    functions.env_secrets = cache(functions.env_secrets)
    os.register_at_fork(after_in_child=functions.env_secrets.cache_clear)
