"""The schema, the reference page and the Feed dataclass describe the same settings."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from tieout.declaration.feed import Column, Due, Feed, Sidecar
from tieout.declaration.files import read_declarations
from tieout.declaration.shape import schema
from tieout.declaration.validate import validate

PAGE = (Path(__file__).parents[3] / "docs/declaration.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[0]
FEED = schema()["definitions"]["feed_settings"]["properties"]
COLUMN = schema()["definitions"]["column_settings"]["properties"]


@pytest.mark.parametrize(
    ("settings", "holder", "prefix"),
    [
        (FEED, Feed, ""),
        (COLUMN, Column, ""),
        (FEED["sidecar"]["properties"], Sidecar, "sidecar."),
        (FEED["due"]["properties"], Due, "due."),
    ],
)
def test_every_setting_is_a_field_and_is_documented(settings, holder, prefix):
    names = {field.name for field in fields(holder)} - {"name", "columns", "type"}
    assert set(settings) == {{"formats": "format", "derived": "from"}.get(n, n) for n in names}
    assert [name for name in settings if f"\n| `{prefix}{name}` |" not in PAGE] == []


def test_the_example_validates(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/feeds.yml").write_text(EXAMPLE, encoding="utf-8")
    feeds = validate(read_declarations(tmp_path))
    assert [feed.name for feed in feeds] == ["technicians", "work_orders"]


def test_an_editor_checks_feeds_and_nothing_else():
    Draft7Validator.check_schema(schema())
    editor = Draft7Validator(schema())
    others = {"models": [], "sources": [{"tables": [{"name": "Raw Data", "config": {"meta": {}}}]}]}
    assert editor.is_valid(others)
    assert editor.is_valid(yaml.safe_load(EXAMPLE))
    assert not editor.is_valid(yaml.safe_load(EXAMPLE.replace("reject:", "rejcet:")))
    assert not editor.is_valid(yaml.safe_load(EXAMPLE.replace("fold: lower", "fold: title")))
