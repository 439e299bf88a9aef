"""Alerts, as servers on loopback receive them."""

import email
import email.policy
import json
import logging
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller

from tieout.alerts.message import Ending, body_of
from tieout.health.items import Item

SECRET = "hunter2token"
FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "totals": ["amt"],
    "trailer": r"^TRL,(?P<amt>[\d.]+)$",
    "columns": {"id": "varchar", "amt": "decimal(18,2)"},
}
GOOD = {"t_2026-03-01.csv": "id,amt\nAlice,7351.25\nTRL,7351.25\n"}
SHORT = {"t_2026-03-02_<!channel>.csv": "id,amt\nBertha,8462.75\nTRL,9573.50\n"}


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.messages.append(
            json.loads(self.rfile.read(int(self.headers["content-length"])))
        )
        self.send_response(403 if "refuse" in self.path else 200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def chat():
    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        server.messages, server.url = [], f"json://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def told(landing, chat):
    landing.env |= {"TIEOUT_ALERT_URLS": chat.url, "NO_PROXY": "127.0.0.1"}
    return landing.declare(t=FEED)


def test_nothing_is_sent_unless_it_is_asked_for_and_due(told, chat):
    assert "alert" not in told.drop(GOOD).land("--alert")
    told.load(SHORT, exit=1)
    told.tieout("status", exit=1)
    assert chat.messages == []


def test_always_tells_of_a_good_landing_too(told, chat):
    told.drop(GOOD).land("--alert", "always")
    [message] = chat.messages
    assert (message["title"], message["type"]) == ("tieout: project (dev) is ok", "success")
    assert message["message"] == "tieout land found nothing that blocks."


def test_a_blocking_item_is_told_without_its_figures_or_markup(told, chat):
    assert "573.5" in told.drop(SHORT).land("--alert", "--target", "dev", exit=1)
    [message] = chat.messages
    assert (message["title"], message["type"]) == (
        "tieout: project (dev) needs attention",
        "failure",
    )
    assert message["message"].splitlines() == [
        "tieout land found 1 blocking item.",
        "BLOCKING CONTROL_MISMATCH in t: t_2026-03-02_??channel?.csv",
        "For the details, read the job's log or run: tieout status --target dev",
    ]


@pytest.mark.parametrize("command", ["land", "status", "run"])
def test_a_command_that_stops_is_told_without_its_error(told, chat, command):
    (told.root / "dbt_project.yml").write_text("name: [Bertha")
    told.tieout(command, "--alert", exit=2)
    [message] = chat.messages
    assert message["message"].startswith(f"tieout {command} failed.")
    assert "Bertha" not in str(message)


def test_a_failure_to_send_keeps_the_result_and_the_secret(told, chat, caplog):
    caplog.set_level(logging.DEBUG)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        unreached = f"json://me:{SECRET}@127.0.0.1:{deaf.getsockname()[1]}/{SECRET}"
        urls = [f"{chat.url}/refuse", unreached, f"nosuch://{SECRET}", chat.url]
        told.env["TIEOUT_ALERT_URLS"] = "\n".join(urls)
        output = told.drop(GOOD).land("--alert", "always")
        assert "landed t_2026-03-01.csv" in output
        assert "The service at URL 1 of TIEOUT_ALERT_URLS refused it" in output
        assert "URL 2 of" in output
        assert "URL 3 of TIEOUT_ALERT_URLS is not one" in output
        assert "URL 4" not in output
        assert len(chat.messages) == 2
        output += told.drop(SHORT).land("--alert", exit=1)
    assert SECRET not in output + caplog.text


def test_a_faulty_setup_shows_before_it_is_needed(told, monkeypatch):
    told.env["TIEOUT_ALERT_URLS"] = "nosuch://x"
    assert "is not one that Apprise can use" in told.land("--alert")
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert "Apprise is not installed" in told.land("--alert")
    assert "alert" not in told.land()
    told.env["TIEOUT_ALERT_URLS"] = " "
    assert "TIEOUT_ALERT_URLS is not set" in told.land("--alert")


def test_mail(told):
    letters = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            letters.append(envelope)
            return "250 OK"

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    try:
        addresses = "from=tieout@example.test&to=finance@example.test"
        told.env["TIEOUT_ALERT_URLS"] = f"mailto://127.0.0.1:{port}?smtp=127.0.0.1&{addresses}"
        assert "not sent" not in told.drop(SHORT).land("--alert", exit=1)
    finally:
        server.stop()
    [letter] = letters
    message = email.message_from_bytes(letter.content, policy=email.policy.default)
    assert letter.rcpt_tos == ["finance@example.test"]
    assert message["subject"] == "tieout: project (dev) needs attention"
    assert "BLOCKING CONTROL_MISMATCH in t" in message.get_body(["plain"]).get_content()


def test_a_bad_night_makes_a_short_message_with_what_blocks_first():
    notes = [(f"a{n}", Item("HELD_RECORDS", False, "")) for n in range(100)]
    blocking = [("z", Item("VOLUME", True, "", delivery_id=str(n))) for n in range(1000)]
    ending = Ending("run", items=notes + blocking, files={str(n): f"f{n}" for n in range(1000)})
    lines = body_of(ending).splitlines()
    assert lines[1] == "BLOCKING VOLUME in z, 1,000 times: f0, f1, f2, f3, f4 and more"
    assert (len(lines), lines[-2]) == (33, "and 71 more")


@pytest.mark.long
def test_a_run_and_a_plain_build_tell_no_value_and_log_no_url(project, chat):
    project.env |= {"TIEOUT_ALERT_URLS": f"{chat.url} {chat.url}/refuse", "NO_PROXY": "127.0.0.1"}
    project.declare(t=FEED | {"due": {"cron": "0 6 * * *"}}).drop(GOOD)
    output = project.tieout("run", "--alert")
    assert "An alert was not sent. The service at URL 2" in output
    assert "BLOCKING OVERDUE in t" in chat.messages[0]["message"]

    model = "{{ config(materialized='table') }} select id::integer as n from {{ ref('fct_t') }}"
    (project.root / "models/numbers.sql").write_text(model)
    assert "Alice" in project.build(exit=1)
    output += project.tieout("status", "--alert", exit=1)
    assert "BLOCKING RUN_FAILED" in chat.messages[-1]["message"]
    assert "Alice" in output
    assert not [word for word in ("Alice", "351") if word in str(chat.messages)]

    written = [path for path in project.root.rglob("*") if path.is_file()]
    assert SECRET not in output
    assert [path for path in written if SECRET.encode() in path.read_bytes()] == []
