"""The archive in a store."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from archive.server import downloads, refusal
from capture.shop import ORDERS, ORDERS_TABLE, land_at, open_shop, windows, write
from landed import findings, loaded, verdicts
from payments import PAYMENTS, payments

from tieout.archive.journal import sealed
from tieout.archive.store import Store
from tieout.archive.url import Url
from tieout.errors import TieoutError


def land_days(project, bucket, days):
    for day in days:
        bucket.put({f"t_2026-03-{day:02}.csv": payments(2, day)})
        project.land()


@pytest.mark.parametrize("delivers", ["changes", "snapshots"])
def test_a_fresh_container_with_nothing_new_makes_no_request_for_a_past_delivery(
    delivers, landing, bucket
):
    bucket.serve(landing, delivers=delivers)
    land_days(landing, bucket, [1])
    few = bucket.requests_of(landing, "land")
    land_days(landing, bucket, [2, 4])
    assert bucket.requests_of(landing, "land") == few
    assert downloads(few) == []
    assert {line.split()[0] for line in few} == {"GET", "HEAD", "LIST"}

    bucket.put({"t_2026-03-05.csv": payments(2, 5)})
    fetched = downloads(bucket.requests_of(landing, "land"))
    assert fetched[0] == "GET in/t_2026-03-05.csv"
    assert ["t_2026-03-04" in line for line in fetched[1:]] == [True] * (delivers == "snapshots")


def test_the_archive_alone_gives_a_new_warehouse_its_records_decisions_and_corrections(
    stored, bucket
):
    land_days(stored, bucket, [1, 5])
    stored.tieout("discard", f"{bucket.url}/in/t_2026-03-05.csv", "--reason", "a test file")
    stored.tieout("correct", "t_2026-03-01.csv:2", "--set", "amt=7.00", "--reason", "a typo")
    for key in bucket.keys("in/") + bucket.keys("archive/.cache/"):
        bucket.delete(key)
    stored.forget_all_but_the_archive()
    stored.land()
    assert verdicts(stored) == {"t_2026-03-01.csv": "ok", "t_2026-03-05.csv": "discarded"}
    assert stored.values(f"select sum(amt) from {loaded()}") == ["8.00"]


def test_an_archive_moves_between_a_folder_and_a_store_by_a_plain_copy(stored, bucket):
    url, folder = stored.env.pop("TIEOUT_ARCHIVE"), stored.root / "archive/dev"
    land_days(stored, bucket, [1])
    files = (path for path in folder.rglob("*") if path.is_file())
    bucket.put({str(path.relative_to(folder)): path.read_bytes() for path in files}, "archive/")
    shutil.rmtree(folder)
    stored.env["TIEOUT_ARCHIVE"] = url
    land_days(stored, bucket, [2])
    for key in bucket.keys("archive/"):
        path = folder / key.removeprefix("archive/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bucket.get(key))
    del stored.env["TIEOUT_ARCHIVE"]
    land_days(stored, bucket, [3])
    assert list(verdicts(stored).values()) == ["ok"] * 3


def test_another_target_reads_it_and_writes_nothing_until_it_adopts_it(stored, bucket):
    path = stored.root / "profiles.yml"
    profiles = yaml.safe_load(path.read_text())
    profiles["project"]["outputs"]["trial"] = {"type": "duckdb", "path": "trial.duckdb"}
    path.write_text(yaml.safe_dump(profiles))
    land_days(stored, bucket, [1])
    bucket.put({"t_2026-03-02.csv": payments(2, 2)}).server.requests.clear()

    output = stored.land("--target", "trial")
    assert ("landed t_2026-03-01.csv" in output, "03-02" in output) == (True, False)
    assert not [line for line in bucket.server.requests if line.startswith(("PUT", "POST"))]
    stored.tieout("adopt", "--target", "trial", "--reason", "renamed")
    assert "landed t_2026-03-02.csv" in stored.land("--target", "trial")


@pytest.mark.parametrize(
    ("prefix", "harm", "words"),
    [
        ("t/files/", "remove", "is missing"),
        ("t/files/", "cut", "is damaged"),
        ("t/files/", "alter", "is damaged"),
        ("t/journal/", "remove", "is missing"),
        ("t/journal/", "alter", "is damaged"),
    ],
)
def test_damage_is_named_although_the_caches_are_whole(prefix, harm, words, stored, bucket):
    land_days(stored, bucket, [1])
    key = bucket.keys(f"archive/{prefix}")[0]
    content = bucket.get(key)
    changed = content[:-1] if harm == "cut" else content[:-9] + b"?" + content[-8:]
    bucket.delete(key) if harm == "remove" else bucket.put({key: changed}, "")
    output = stored.land("--full-refresh", exit=1)
    assert f"{bucket.url}/{key.removesuffix('.json')}" in output
    assert words in output
    bucket.put({key: content}, "")
    stored.land("--full-refresh")


def test_damaged_caches_cost_only_requests(stored, bucket):
    land_days(stored, bucket, [1])
    bucket.put(dict.fromkeys(bucket.keys("archive/.cache/"), "?"), "")
    assert downloads(bucket.requests_of(stored, "land")) == ["GET in/t_2026-03-01.csv"]
    assert downloads(bucket.requests_of(stored, "land")) == []
    assert verdicts(stored) == {"t_2026-03-01.csv": "ok"}


@pytest.mark.long
def test_more_than_a_thousand_entries_and_files_cost_a_new_reader_a_few_requests(bucket):
    numbers, root = range(1, 1_011), Url.of(f"{bucket.url}/archive")
    entries = {f"journal/{n:08}.json": sealed(b'[{"event": %d}]' % n) for n in numbers}
    bucket.put(entries | {f"files/{n}": "x" for n in numbers}, "archive/t/")
    Store(root, "t").journal.pack()
    bucket.server.requests.clear()
    store = Store(root, "t")
    assert [event["event"] for event in store.events()] == list(numbers)
    assert len({store.place(str(n), 1) for n in numbers}) == len(numbers)
    verbs = [line.split()[0] for line in bucket.server.requests]
    assert verbs == ["GET", "LIST", "LIST", "GET", "LIST", "LIST"]


def test_a_large_file_goes_up_in_parts_and_comes_back_whole(bucket, tmp_path):
    (tmp_path / "large").write_bytes(content := bytes(range(256)) * 45_000)
    root = Url.of(f"{bucket.url}/archive")
    stored, sha256, size = Store(root, "t").put(tmp_path / "large", "x", "large")
    store = Store(root, "t")
    store.place(stored, size)
    store.release(stored)
    assert store.path(stored, size, sha256).read_bytes() == content
    verbs = [line.split()[0] for line in bucket.server.requests if line.endswith(stored)]
    assert verbs == ["POST", "PUT", "PUT", "PUT", "POST", "GET"]


@pytest.fixture(params=["folder", "store"])
def root(request, tmp_path, bucket):
    return tmp_path if request.param == "folder" else Url.of(f"{bucket.url}/archive")


def test_of_writers_that_race_for_an_entry_one_wins(root):
    stores, start = [Store(root, "t") for _ in range(6)], threading.Barrier(6)

    def race(number):
        list(stores[number].events())
        start.wait()
        try:
            stores[number].append([{"event": "verdict", "id": number}])
        except TieoutError as error:
            return str(error)

    with ThreadPoolExecutor(6) as pool:
        errors = list(pool.map(race, range(6)))
    assert [event["id"] for event in Store(root, "t").events()] == [errors.index(None)]
    assert sum("Another run wrote" in (error or "") for error in errors) == 5


def test_a_decision_and_a_landing_pass_each_other(root):
    landing, person = Store(root, "t"), Store(root, "t")
    turns = [(landing, "file"), (person, "decision"), (landing, "verdict"), (person, "correction")]
    list(person.events())
    for store, event in turns:
        store.append([{"event": event}])
    assert [event["event"] for event in Store(root, "t").events()] == [event for _, event in turns]


def test_of_two_runs_that_race_the_second_stops_and_later_finds_the_delivery(
    stored, bucket, tmp_path
):
    land_days(stored, bucket, [1])
    rival = stored.copy(tmp_path / "rival")
    rival.env = stored.env
    bucket.put({"t_2026-03-02.csv": payments(2, 2)})

    def let_the_rival_go_first(usual, request):
        bucket.server.mishaps.clear()
        rival.cold("tieout", "land")
        return usual()

    bucket.server.mishaps["PUT .*/journal/"] = let_the_rival_go_first
    assert "Another run wrote the journal entry" in stored.land(exit=1)
    stored.land()
    events = Store(Url.of(f"{bucket.url}/archive"), "t").events()
    assert sum(event["event"] == "delivery" for event in events) == 2
    assert verdicts(stored) == verdicts(rival) == {f"t_2026-03-0{day}.csv": "ok" for day in (1, 2)}


def test_an_entry_whose_answer_was_lost_is_written_once(stored, bucket):
    def lose_the_answer(usual, request):
        bucket.server.mishaps.clear()
        usual()
        return refusal(500, "InternalError")

    bucket.server.mishaps["PUT .*/journal/"] = lose_the_answer
    land_days(stored, bucket, [1])
    assert len(bucket.keys("archive/t/journal/")) == 2


def test_a_store_that_ignores_create_only_is_refused(stored, bucket):
    def overwrite(usual, request):
        request.environ.pop("HTTP_IF_NONE_MATCH", None)
        return usual()

    bucket.server.mishaps["PUT"] = overwrite
    for _ in range(2):
        assert "cannot hold an archive" in stored.land(exit=1)


@pytest.mark.long
@pytest.mark.parametrize("delivers", ["changes", "snapshots"])
def test_a_table_is_compared_with_its_deliveries_only_when_it_may_differ(delivers, landing, bucket):
    landing.env |= {"TIEOUT_ARCHIVE": f"{bucket.url}/archive"}
    rows = (
        "insert into orders values (1, 1, '2026-03-01'), (2, 2, '2026-03-01'), (3, 4, '2026-03-09')"
    )
    feed = ORDERS | ({} if delivers == "changes" else {"delivers": delivers, "look_back": None})
    open_shop(landing, ORDERS_TABLE + rows, orders=feed)

    def land(day):
        landing.env["TIEOUT_CUTOFF"] = f"2026-03-{day:02}"
        fetched = downloads(bucket.requests_of(landing, "land"))
        return len(bucket.keys("archive/orders/files/")), fetched

    assert [land(2), land(3)] == [(1, []), (1, [])]
    assert "lies before" in land_at(landing, "2026-03-01", exit=1)
    write(landing, "update orders set amount = 3 - amount where id < 3")
    assert [land(4)[0], land(5)] == [2, (2, [])]
    assert [land(10)[0], land(11)] == [3, (3, [])]
    if delivers == "changes":
        assert [count for *_, count in windows(landing)] == [2, 2, 1]
        write(landing, "delete from orders where id = 1")
        assert len(land(12)[1]) == 3
        [lost] = findings(landing, "kind = 'KEYS_LOST'")
        assert (land(13), findings(landing, "kind = 'KEYS_LOST'")) == ((3, []), [lost])
        assert lost["amount"] == "2.00"


def test_rows_that_a_repeated_cutoff_withheld_come_with_the_next(landing, bucket):
    landing.env |= {"TIEOUT_ARCHIVE": f"{bucket.url}/archive"}
    open_shop(
        landing, f"{ORDERS_TABLE} insert into orders values (1, 1, '2026-03-01')", orders=ORDERS
    )
    land_at(landing, "2026-03-02")
    write(landing, "update orders set amount = 5")
    for cutoff in ("2026-03-02", "2026-03-03"):
        land_at(landing, cutoff)
    assert len(windows(landing)) == 2


@pytest.mark.long
def test_every_command_works_with_nothing_on_a_disk(project, bucket, tmp_path):
    due = {"cron": "0 6 * * *", "grace": "1h"}
    project.env["BUCKET"], files = bucket.name, "s3://{{ env_var('BUCKET') }}/in/t_*"
    columns = PAYMENTS["columns"] | {"day": "date"}
    bucket.serve(project, files=files, business_date="day", columns=columns)
    assert not list(project.root.glob("s3*"))
    for day in (1, 2):
        bucket.put({f"t_2026-03-0{day}.csv": f"id,amt,day\n{day},{day}.00,2026-03-01\n"})
        project.tieout("run")
    assert "2.00" in project.tieout("explain", "t", "2026-03")
    project.tieout("close", "t", "2026-03", "--by", "controller")
    for command in ("status", "run"):
        assert downloads(bucket.requests_of(project, command)) == []
    assert project.values("select sum(amt) from ops.signed_t") == ["3.00"]

    log = (project.root / "logs/dbt.log").read_text()
    project.tieout("run")
    assert (project.root / "logs/dbt.log").read_text() == log
    bucket.put({"t_2026-03-03.csv": "id,amt,day\n1,5.00,2026-03-01\n"})
    assert "work waits" in project.tieout("status")
    assert "waits in the inbox" in project.tieout("close", "t", "2026-03", "--by", "x", exit=2)
    project.tieout("run")

    assert "4.00" in project.tieout("explain", "t", "2026-03")
    assert "t_2026-03-01.csv" in project.tieout("trace", "t", "1")
    assert f"{bucket.url}/archive/t/files/" in project.tieout("rows", "t")
    assert "agrees with the archive" in project.tieout("recount")
    assert "identical" in project.tieout("rebuild", "--verify")
    assert "1 changed" in project.tieout("diff", "t", "t_2026-03-01.csv", "t_2026-03-03.csv")
    (tmp_path / "t_2026-03-04.csv").write_text("id,amt,day\n4,1.00,2026-03-01\n")
    assert "7.00 -> 8.00" in project.tieout("check", "t", tmp_path / "t_2026-03-04.csv")

    project.forget_all_but_the_archive()
    project.declare(t={"due": due}).build()
    assert project.values("select sum(amt) from fct_t") == ["7.00"]
    assert project.values("select sum(amt) from ops.signed_t") == ["3.00"]
    assert "t has been overdue" in project.dbt("source", "freshness", exit=1)
    assert not (project.root / "archive").exists()
