"""On a server, `tieout run` reads dbt's options for what they ask of landing."""

import pytest

from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.operate.selection import Options, Selected

FEEDS = [
    Feed.of({"name": name, "path": "", "settings": settings, "columns": []})
    for name, settings in {"jobs": {}, "jobs_eu": {"table": "eu_orders"}}.items()
]
JOBS, EU, LOGS = "source:landed.records_jobs", "source:landed.records_jobs_eu", "+tieout_open_items"


@pytest.mark.parametrize(
    ("words", "selection"),
    [
        ([], []),
        (["-s", "+fct_jobs"], ["--select", "+fct_jobs"]),
        (["--select=landed_jobs+"], ["--select", f"{JOBS}+", LOGS]),
        (["-s", "landed_jobs+ landed_jobs_eu+2"], ["--select", f"{JOBS}+ {EU}+2", LOGS]),
        (["-s", "+landed_jobs_eu"], ["--select", f"+{EU} +eu_orders", LOGS]),
        (["-s", "my_landed_jobs", "landed_x"], ["--select", "my_landed_jobs", "landed_x"]),
        (["--exclude", "landed_jobs+", "--threads", "1"], ["--exclude", f"{JOBS}+"]),
        (["--selector", "nightly"], ["--selector", "nightly"]),
    ],
)
def test_a_landing_model_stands_for_its_source(words, selection):
    assert Options.of(words).selection(FEEDS) == selection


def test_other_options_go_to_both_steps(monkeypatch):
    words = ["-f", "--vars", "{a: 1}", "--exclude-resource-type", "test"]
    options = Options.of([*words, "-s", "x"])
    assert (options.others, options.variables) == (words, {"a": 1})
    assert options.is_full_refresh and not options.is_empty
    assert Options.of(["--sample", "3 days"]).is_empty
    monkeypatch.setenv("DBT_EMPTY", "true")
    assert Options.of([]).is_empty and not Options.of(["--no-empty"]).is_empty
    with pytest.raises(TieoutError, match="--vars"):
        Options.of(["--vars", "a"])


def test_a_feed_lands_when_its_landing_model_would_have_run():
    assert Selected().lands("jobs")
    assert Selected({"landed.records_jobs"}).lands("jobs")
    assert Selected({"tieout_open_items", "stg_jobs"}).lands("jobs")
    assert not Selected({"stg_jobs", "fct_jobs"}).lands("jobs")
    assert not Selected(None, frozenset({"landed_jobs"})).lands("jobs")
