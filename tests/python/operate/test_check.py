"""Day one with a vendor: `tieout draft` and `tieout check`."""

import json
import os
import random

import duckdb
import pytest
from harness import Project
from landed import Landing
from payments import PAYMENTS, SNAPSHOTS, payments

SPOILT = payments(100, invalid=30)


def checked(project, name, content, *options, exit=0):
    """The command's output, having seen that no file or folder of the project changed."""
    path = project.root.parent / name
    path.write_text(content)
    os.utime(path, (0, 0))

    def everything():
        paths = [project.root, *project.root.rglob("*")]
        return {p: (p.lstat().st_mtime_ns, p.lstat().st_size) for p in paths}

    before = everything()
    output = project.tieout("check", "t", path, *options, exit=exit)
    assert everything() == before
    return json.loads(output[output.index("{") :]) if "--json" in options else output


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Landing.new(tmp_path_factory.mktemp("check") / "project").declare(t=SNAPSHOTS)
    project.load({"t_2026-03-01.csv": payments(100), "t_2026-03-02.csv": SPOILT}, exit=1)
    return project.drop({"t_2026-03-03.csv": payments(95)})


def test_check_shows_what_would_change_though_another_file_is_in_quarantine(built):
    check = checked(built, "t_2026-03-04.csv", payments(99, first=2, invalid=1), "--json")
    assert (check["status"], check["is_landed"], check["fits_pattern"]) == ("ok", False, True)
    assert "t_2026-03-01.csv, has 100" in check["guards"]["VOLUME"]
    assert [(r["reason"], r["records"], r["first_line"]) for r in check["rejects"]] == [
        ("INVALID_AMT", 1, 2)
    ]
    publish = check["summary"]["feeds"][0]["publish"]
    assert (publish["rows_inserted"], publish["rows_removed"]) == (1, 3)
    assert publish["totals"]["amt"]["closing"] == "98.00"


def test_check_judges_against_the_real_history(built):
    output = checked(built, "t_2026-03-04.csv", payments(70), exit=1)
    assert "would be quarantined: TOO_MANY_RETIRED" in output
    assert "would retire 30 keys" in output


def test_a_file_that_is_in_quarantine_already_shows_its_rejects(built):
    output = checked(built, "t_2026-03-02.csv", SPOILT, exit=1)
    assert "rejected for INVALID_AMT: 30" in output
    assert "The archive holds it already" in output


@pytest.mark.long
def test_check_tries_a_changed_declaration(project):
    project.declare(t=SNAPSHOTS).load({"t_2026-03-01.csv": payments(100)})
    project.declare(t={"reject": {"LAST": "id in ('0', '100')"}})
    check = checked(project, "t_2026-03-04.csv", payments(100, first=2), "--json")
    assert (check["status"], check["rederived"]["rows"]) == ("ok", ["100", "99"])
    assert [(r["reason"], r["records"]) for r in check["rejects"]] == [("LAST", 1)]


def test_check_tries_a_corrected_limit_on_the_file_that_it_stopped(built, tmp_path):
    project = built.copy(tmp_path / "project").declare(t={"max_rejected": 0.5})
    output = checked(project, "t_2026-03-02.csv", SPOILT)
    assert "would be loaded" in output and "fct_t: 100 -> 70 rows" in output


def test_check_knows_a_loaded_file_and_a_copy_of_it(built):
    assert "t: nothing new" in checked(built, "t_2026-03-01.csv", payments(100))
    assert "as a duplicate" in checked(built, "t_2026-03-01 (1).csv", payments(100))


def test_check_starts_from_the_archive_without_a_warehouse(built, tmp_path):
    project = built.copy(tmp_path / "project")
    project.forget_all_but_the_archive()
    assert "would retire 30 keys" in checked(project, "t_2026-03-04.csv", payments(70), exit=1)


def test_a_damaged_archive_is_not_checked_against(built, tmp_path):
    project = built.copy(tmp_path / "project")
    min(project.root.glob("archive/dev/t/files/*")).unlink()
    output = checked(project, "t_2026-03-04.csv", payments(100), exit=2)
    assert "could not be checked" in output and "is missing" in output


TIMED = {
    "files": "inbox/t_*", "key": "id", "totals": "amt", "deleted_when": "amt = 0",
    "max_rejected": 1, "max_retired": 1,
    "columns": {"id": "integer", "amt": "decimal(18,2)", "at": "timestamp"},
}  # fmt: skip
KINDS = {
    "f": TIMED | {"delivers": "changes", "publish": "fact", "updated_at": "at"},
    "h": TIMED
    | {"delivers": "snapshots", "publish": "history", "updated_at": "at", "on_absent": "retire"},
}
FIGURES = ["rows_before", "rows_inserted", "rows_updated", "rows_removed", "rows_after"]


def story(seed, days):
    """Files whose keys come and go, and are repeated, restated, rejected, deleted and held."""
    chance, rows = random.Random(seed), {}
    for day in days:
        for key in range(14):
            if key not in rows or chance.random() < 0.5:
                at = day + chance.choice([-2, -1, 0, 0, 2])
                rows[key] = f"{key},{chance.choice('0?12345')},2026-03-{at:02}\n"
        sent = [row for row in rows.values() if chance.random() < 0.85]
        yield f"t_2026-03-{day:02}.csv", "id,amt,at\n" + "".join(sent)


@pytest.mark.long
def test_check_foretells_what_the_build_publishes(project):
    """The third file is late."""
    project.declare(**KINDS)
    for name, content in story(1, [10, 14, 12]):
        path = project.drop({name: content}).root / "inbox" / name
        foretold = {}
        for feed in KINDS:
            check = json.loads(Landing(project.root).tieout("check", feed, path, "--json"))
            publish = check["summary"]["feeds"][0]["publish"]
            closing = publish["totals"].get("amt", {}).get("closing")
            foretold[feed] = (*(publish[figure] for figure in FIGURES), closing)
        project.build()
        published = project.rows(
            f"select feed, {', '.join(FIGURES)}, totals['amt'].closing from ops.publish_log "
            "order by published_at"
        )
        assert foretold == {row[0]: row[1:] for row in published}


def test_check_says_why_it_cannot_run(built):
    assert "declares: t" in built.tieout("check", "orders", "x.csv", exit=2)
    assert "no file x.csv" in built.tieout("check", "t", "x.csv", exit=2)
    with duckdb.connect(built.root / "warehouse.duckdb"):
        assert "If a build holds it" in Project(built.root).tieout(
            "check", "t", "profiles.yml", exit=2
        )


def test_check_before_any_build(landing):
    landing.declare(t=PAYMENTS | {"sidecar": {"suffix": ".ctl", "pattern": r"(?P<rows>\d+)"}})
    (landing.root.parent / "sample.csv.ctl").write_text("2")
    output = checked(landing, "sample.csv", 'id,amt\n1,4.00\n2,"1,5"\n')
    assert "sample.csv would be loaded" in output
    assert "does not match the feed's `files`" in output
    assert "fct_t: 0 -> 1 row" in output
    assert "decimal_mark" in output


@pytest.mark.long
def test_two_drafts_load_once_their_questions_are_answered(project):
    orders = "Order ID;Order Date;Amount\n007;13.03.2026;1.234,50\n008;14.03.2026;-4,50\n"
    project.drop(
        {"orders_2026-03-14.csv": orders, "sites_20260301.jsonl": '{"id":1,"region":"N"}\n'}
    )
    answers = {"orders": ("changes", "fact"), "sites": ("snapshots", "history")}
    for name, (delivers, publish) in answers.items():
        (sample,) = project.root.glob(f"inbox/{name}_*")
        draft = project.tieout("draft", sample).rpartition("Save this")[0]
        path = project.root / f"models/{name}.yml"
        path.write_text(draft)
        assert "delivers" in project.tieout("init", exit=2)
        draft = draft.replace("delivers: ANSWER_ME", f"delivers: {delivers}")
        path.write_text(draft.replace("publish: ANSWER_ME", f"publish: {publish}"))
        project.tieout("init")
    project.build()
    assert project.rows("select order_id, order_date, amount from fct_orders order by 1") == [
        ("007", "2026-03-13", "1234.50"),
        ("008", "2026-03-14", "-4.50"),
    ]
    assert project.values("select region from dim_sites where is_current") == ["N"]
