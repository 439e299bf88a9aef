import pytest

from tieout.declaration.files import read_declarations
from tieout.errors import TieoutError

FEEDS = """\
sources:
  - name: feeds
    tables:
      - name: not_a_feed
      - name: orders
        config:
          meta:
            tieout:
              <<: {key: other, publish: fact}
              key: id
        columns:
          - {name: id, data_type: varchar, config: {meta: {tieout: {fold: lower}}}}
          - {name: note}
"""


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text, encoding="utf-8")


def test_feeds_are_read_as_written(tmp_path):
    write(tmp_path, "models/in/feeds.yaml", FEEDS)
    write(tmp_path, "models/other.yml", "sources: [3, {tables: 4}]")
    assert read_declarations(tmp_path) == [
        {
            "name": "orders",
            "path": "models/in/feeds.yaml",
            "settings": {"key": "id", "publish": "fact"},
            "columns": [
                {"name": "id", "data_type": "varchar", "settings": {"fold": "lower"}},
                {"name": "note", "data_type": None, "settings": {}},
            ],
        }
    ]


@pytest.mark.parametrize(
    ("setting", "folder"),
    [
        ("name: shop", "models"),
        ("model-paths: [sql, absent]", "sql"),
        ("model-paths: \"{{ ['sql'] | as_native }}\"", "models"),
        ("model-paths: [\"{{ env_var('X') }}\"]", "models"),
    ],
)
def test_model_paths_are_followed(tmp_path, setting, folder):
    write(tmp_path, "dbt_project.yml", setting)
    write(tmp_path, "models/feeds.yml", FEEDS)
    write(tmp_path, "sql/feeds.yml", FEEDS)
    assert [feed["path"] for feed in read_declarations(tmp_path)] == [f"{folder}/feeds.yml"]


def test_an_empty_folder_has_no_feeds(tmp_path):
    assert read_declarations(tmp_path) == []


@pytest.mark.parametrize(
    ("table", "says"),
    [
        ("tieout: {}", "line 4: table t has its settings at tieout,"),
        ("config: {tieout: {}}", "line 4: table t has its settings at config.tieout,"),
        ("meta: {tieout: {}}", "line 4: table t has its settings at meta.tieout,"),
        ("config: {meta: {tie_out: {}}}", "line 5: table t has config.meta.tie_out. Did you"),
        ("columns: [{name: c, meta: {tieout: {}}}]", "line 5: column c of table t has its"),
        ("columns: [{config: {meta: {tieout: {}}}}]", "line 4: table t has `tieout` settings on"),
        ("config: {meta: {tieout: {}}}\n      columns: [id]", "line 4: in table t, each column"),
        ("config: {meta: {tieout: {key: a, key: b}}}", "line 5: `key` is given twice"),
        ("config: {meta: {tieout: {}}}\n      key: id", "line 4: table t has `key` where it would"),
        (
            "config: {meta: {tieout: {}}}\n      columns: [{name: c, aliases: [d]}]",
            "line 6: column c of table t has `aliases` where it would",
        ),
        ("format: %d", "line 5: this is not valid YAML"),
    ],
)
def test_what_would_be_ignored_is_an_error(tmp_path, table, says):
    text = f"sources:\n  - name: s\n    tables:\n    - name: t\n      {table}\n"
    write(tmp_path, "models/feeds.yml", text)
    with pytest.raises(TieoutError) as raised:
        read_declarations(tmp_path)
    assert str(raised.value).startswith(f"models/feeds.yml, {says}")


@pytest.mark.parametrize("pasted", ["tieout: {reconcile: {}}", "reconcile: {}"])
def test_settings_that_are_pasted_at_the_margin_are_an_error(tmp_path, pasted):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/feeds.yml").write_text(f"sources: []\n{pasted}\n")
    with pytest.raises(TieoutError, match="top level"):
        read_declarations(tmp_path)
