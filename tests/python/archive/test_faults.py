"""A store that fails, stalls, refuses or is not there. None of it may pass for an empty inbox."""

import subprocess
import sys
import time

import pytest
from archive.server import KEY, SECRET, TOKEN, refusal
from landed import findings, loaded, verdicts
from payments import PAYMENTS, payments
from werkzeug.wrappers import Response

from tieout.archive.client import StoreError
from tieout.archive.url import Url

NAME = "t_2026-03-01.csv"


def fail(usual, request):
    return refusal(503, "SlowDown", str(request.headers))


def stall(usual, request):
    time.sleep(1)
    return refusal(503, "SlowDown")


def stall_half_way(usual, request):
    def body(start):
        yield start
        time.sleep(1)

    response = usual()
    response.response = body(response.get_data()[:3])
    return response


def hang_up(usual, request):
    request.environ["werkzeug.socket"].shutdown(2)
    return refusal(500, "InternalError")


def assert_no_credentials(project, bucket, *outputs):
    written = [path.read_bytes() for path in project.root.rglob("*") if path.is_file()]
    for content in [*map(str.encode, outputs), *written, *map(bucket.get, bucket.keys())]:
        assert not [word for word in (KEY, SECRET, TOKEN, "WRONGKEYID") if word.encode() in content]


@pytest.mark.parametrize(
    ("request_for", "mishap", "words"),
    [
        ("LIST .*/in/", fail, "(503 SlowDown). The store kept failing"),
        ("GET .*/in/t_", stall_half_way, "did not answer in time"),
        ("PUT .*/files/", hang_up, "the connection broke"),
        ("PUT .*/journal/00000001", fail, "kept failing"),
        ("PUT .*/journal/00000002", stall, "did not answer in time"),
        ("PUT .*/journal.zlib", fail, "kept failing"),
        ("LIST .*/journal/", fail, "kept failing"),
    ],
)
def test_a_fault_in_mid_run_fails_it_and_the_next_run_loads_the_file_once(
    request_for, mishap, words, stored, bucket
):
    bucket.put({NAME: payments(2)})
    stored.env["TIEOUT_STORE_TIMEOUT"] = "0.3"
    bucket.server.mishaps[request_for] = mishap
    output = stored.land(exit=1)
    assert words in output
    assert stored.values("select count(*) from ops._loads") == [0]
    assert len(findings(stored, "is_blocking")) == 1

    bucket.server.mishaps.clear()
    del stored.env["TIEOUT_STORE_TIMEOUT"]
    bucket.requests_of(stored, "land")
    assert (verdicts(stored), findings(stored, "is_blocking")) == ({NAME: "ok"}, [])
    assert stored.values(f"select count(*) from {loaded()}") == [2]
    assert_no_credentials(stored, bucket, output)


def test_the_files_that_were_copied_before_a_fault_are_not_copied_again(stored, bucket):
    bucket.put({NAME: payments(2), "t_2026-03-02.csv": payments(3)})
    bucket.server.mishaps["/in/t_2026-03-02"] = lambda *_: refusal(403, "AccessDenied")
    assert f"Could not read {bucket.url}/in/t_2026-03-02.csv (403" in stored.land(exit=1)
    bucket.server.mishaps.clear()
    assert f"GET in/{NAME}" not in bucket.requests_of(stored, "land")
    assert list(verdicts(stored).values()) == ["ok", "ok"]
    assert len(bucket.keys("archive/t/files/")) == 2


def test_a_passing_fault_is_ridden_out(stored, bucket):
    failed = set()

    def fail_once(usual, request):
        is_first = (request.method, request.path) not in failed
        failed.add((request.method, request.path))
        return fail(usual, request) if is_first else usual()

    bucket.put({NAME: payments(2)}).server.mishaps["/in/|/files/|/journal/"] = fail_once
    stored.land()
    assert verdicts(stored) == {NAME: "ok"}


@pytest.mark.parametrize("place", ["files", "archive"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"AWS_ACCESS_KEY_ID": "WRONGKEYID"}, "Check the credentials"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "There are no credentials"),
        ({"AWS_ALLOW_HTTP": "false"}, "The endpoint is not https"),
        ({"TIEOUT_STORE_TIMEOUT": "soon"}, "must be a number of seconds"),
        ({}, "There is no such bucket"),
    ],
)
def test_a_store_that_cannot_be_used_fails_the_landing_and_the_status(
    place, fault, words, stored, bucket
):
    url = bucket.url if fault else "s3://misspelt"
    stored.env |= fault | {"TIEOUT_ARCHIVE": f"{url}/archive" if place == "archive" else "kept"}
    stored.declare(t={"files": f"{url}/in/t_*" if place == "files" else "inbox/t_*"})
    outputs = stored.land(exit=1), stored.tieout("status", exit=1 if place == "files" else 2)
    assert all(words in " ".join(output.split()) for output in outputs)
    assert_no_credentials(stored, bucket, *outputs)


def test_a_web_page_in_place_of_the_store_is_no_empty_inbox(stored, bucket):
    bucket.server.mishaps["/in/"] = lambda *_: Response("<html><body>Sign in</body></html>")
    assert "is no object store" in stored.land(exit=1)
    bucket.server.mishaps.clear()
    assert "nothing new" in stored.land()


def test_without_credentials_nothing_is_asked_of_a_metadata_service(bucket, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(StoreError, match="no credentials"):
        Url.of(bucket.url).objects()
    assert bucket.server.requests == []


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("ftp://feeds/in", "ftp://, which is not supported"),
        ("memory:///in", "memory://, which is not supported"),
        (f"s3://{KEY}:{SECRET}@feeds/in", "holds a port or credentials"),
        (f"s3://feeds/in?X-Amz-Security-Token={TOKEN}", "holds a port or credentials"),
        ("s3:///in", "names no one bucket"),
        ("s3://feeds-*/in", "names no one bucket"),
        ("s3://feeds/../in", "an empty folder"),
    ],
)
def test_a_url_that_cannot_work_is_refused_and_not_repeated(url, words, stored, bucket):
    stored.env["TIEOUT_ARCHIVE"] = url
    outputs = [stored.land(exit=2)]
    assert_no_credentials(stored, bucket)
    del stored.env["TIEOUT_ARCHIVE"]
    outputs.append(stored.declare(t={"files": f"{url}/t_*"}).land(exit=2))
    assert all(words in output and url not in output for output in outputs)


@pytest.mark.long
def test_wrong_credentials_turn_a_run_and_its_report_red_and_are_written_nowhere(project, bucket):
    bucket.put({NAME: payments(2)}).serve(project).tieout("run")
    bucket.server.mishaps["."] = lambda usual, request: refusal(403, "Denied", str(request.headers))
    outputs = [project.tieout("run", exit=2)]
    assert "The store refused" in (project.root / "report.html").read_text()
    project.env["AWS_ACCESS_KEY_ID"] = "WRONGKEYID"
    outputs.append(project.build("--debug", exit=1))
    assert all("The store refused" in output for output in outputs)
    assert_no_credentials(project, bucket, *outputs)


def test_a_run_on_folders_does_not_import_the_stores_library(landing):
    code = (
        "import sys, tieout.cli; tieout.cli.main(['land']); tieout.cli.main(['status']);"
        "print([name for name in sys.modules if name.startswith('obstore')])"
    )
    landing.declare(t=PAYMENTS)
    done = subprocess.run([sys.executable, "-c", code], cwd=landing.root, capture_output=True)
    assert done.stdout.startswith(b"t: nothing new")
    assert done.stdout.endswith(b"[]\n")
