"""The package's macros, rendered for one engine without starting dbt."""

import json
import re
from types import SimpleNamespace

import jinja2
from harness import REPOSITORY

FILES = ["cells/*.sql", "declare/names.sql", "stage/parse_cells.sql"]


class Refusal(Exception):
    """What dbt would report as a compilation error."""


class _Returned(Exception):
    pass


def _raiser(kind):
    def throw(value):
        raise kind(value)

    return throw


def _callable(macro):
    def call(*arguments, **named):
        try:
            return macro(*arguments, **named)
        except _Returned as returned:
            return returned.args[0]

    return call


def macros(engine):
    package = SimpleNamespace()
    context = {
        "tieout": package,
        "target": {"type": engine, "database": "memory"},
        "adapter": {"quote": '"{}"'.format},
        "modules": {"re": re},
        "exceptions": {"raise_compiler_error": _raiser(Refusal)},
        "return": _raiser(_Returned),
        "tojson": json.dumps,
        "execute": True,
        "graph": {"nodes": {"model.tieout.tieout_feeds": {"schema": "ops"}}},
    }
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    for path in (path for files in FILES for path in (REPOSITORY / "macros").glob(files)):
        module = environment.from_string(path.read_text(encoding="utf-8"), context).module
        for name, macro in vars(module).items():
            if isinstance(macro, jinja2.runtime.Macro):
                setattr(package, name, _callable(macro))
    return package


def column(kind, name="cell", **settings):
    plain = {"fold": None, "formats": [], "nullable": False}
    return {"name": name, "sql": f'"{name}"', "type": kind, **plain, **settings}


def feed(*columns, **settings):
    plain = {"timezone": "UTC", "decimal_mark": ".", "currency_symbol": ""}
    return {"name": "t", "columns": list(columns), "key": list(columns), **plain, **settings}
