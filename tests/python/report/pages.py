"""What `tieout report` wrote, as data and as a reader sees it."""

import csv
import io
import json
import re
from base64 import b64decode
from html import unescape

MARKUP = "<img src=x onerror=document.title=1>{{7*7}}"

_OF_THE_RUN = re.compile(r"(\w+_)?at|run_id|stored|next_command")


def words_of(html, id=None):
    """The text of the element that has an id, or of the whole page."""
    start = re.search(rf'<(\w+)[^>]* id="{id}"' if id else "<(body)", html)
    depth = 0
    for tag in re.finditer(rf"<(/?){start[1]}\b", html[start.start() :]):
        depth += -1 if tag[1] else 1
        if not depth:
            break
    markup = html[start.start() : start.start() + tag.start()]
    return " ".join(
        unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?[ab]\b[^>]*>", "", markup))).split()
    )


def figures(steps, total):
    return [(s["label"], s["sum"]["rows"], s["sum"]["amounts"].get(total)) for s in steps]


def timeless(data):
    """Without what differs between two runs on the same files."""
    if isinstance(data, dict):
        return {name: timeless(v) for name, v in data.items() if not _OF_THE_RUN.fullmatch(name)}
    if isinstance(data, str):
        return re.sub(r",\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,ok,", ",ok,", data)
    return [timeless(part) for part in data] if isinstance(data, list) else data


class Report:
    def __init__(self, project):
        output = project.tieout("report", "--json")
        self.data = json.loads(output[output.index("{") :])
        self.path = project.root / "report.html"
        self.html = self.path.read_text(encoding="utf-8")
        self.verdict = self.data["verdict"]["sentence"]
        self.feeds = {feed["name"]: feed for feed in self.data["feeds"]}

    def text(self, id=None):
        return words_of(self.html, id)

    def controls(self, feed):
        return {control["name"]: control["result"] for control in self.feeds[feed]["controls"]}

    def delivery(self, name):
        """The text of its detail."""
        shown = (one for feed in self.feeds.values() for one in feed["deliveries"]["shown"])
        return self.text("d-" + next(one["id"] for one in shown if one["name"] == name))

    def sheet(self, name):
        content = re.search(rf'download="{name}.csv" href="data:[^,]*,([^"]*)"', self.html)[1]
        return list(csv.DictReader(io.StringIO(b64decode(content).decode("utf-8-sig"), newline="")))
