"""The package's macros, rendered for one engine without starting dbt."""

import re
from types import SimpleNamespace

import jinja2
from harness import REPOSITORY

FILES = ["adapters/*.sql", "feeds/names.sql", "feeds/times.sql"]


class _Returned(Exception):
    pass


def _return(value):
    raise _Returned(value)


def _callable(macro):
    def call(*arguments, **named):
        try:
            return macro(*arguments, **named)
        except _Returned as returned:
            return returned.args[0]

    return call


def macros(engine):
    package = SimpleNamespace()

    def dispatch(name, _):
        return getattr(package, f"{engine}__{name}", None) or getattr(package, f"default__{name}")

    context = {
        "tieout": package,
        "target": {"type": engine, "database": "memory"},
        "adapter": {"quote": '"{}"'.format, "dispatch": dispatch},
        "modules": {"re": re},
        "return": _return,
    }
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    for path in (path for files in FILES for path in (REPOSITORY / "macros").glob(files)):
        module = environment.from_string(path.read_text(encoding="utf-8"), context).module
        for name, macro in vars(module).items():
            if isinstance(macro, jinja2.runtime.Macro):
                setattr(package, name, _callable(macro))
    return package


def column(kind):
    return {"name": "value", "sql": '"value"', "type": kind}
