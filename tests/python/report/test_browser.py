"""The report in a real browser: a frame of each width shows it, and the page around measures it."""

import json
import os
import re
import shutil
import subprocess
from html import escape

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WIDTHS = (360, 700, 1200)

MEASURE = """
<pre id="found"></pre>
<script>
onload = () => found.textContent = JSON.stringify([...document.querySelectorAll('iframe')].map(frame => {
  const page = frame.contentDocument, count = selector => page.querySelectorAll(selector).length;
  const box = selector => page.querySelector(selector).getBoundingClientRect().width;
  return {
    verdict: page.querySelector('h1').innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    foreign: count('img, script, link, iframe'),
    days: count('.chart rect > title'),
    loaded: box('.waterfall .bar:not(.spare) rect.loaded') / box('.waterfall .bar:not(.spare) rect.received'),
  };
}));
</script>
"""


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_the_report_fits_every_width_and_draws_its_figures(troubled, tmp_path):
    report = troubled.report
    frames = "".join(
        f'<iframe width="{w}" srcdoc="{escape(report.html)}"></iframe>' for w in WIDTHS
    )
    page = tmp_path / "frames.html"
    page.write_text(f'<!doctype html><meta charset="utf-8">{frames}{MEASURE}', encoding="utf-8")
    command = [CHROMIUM, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
    command += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout

    received, *_, loaded = (
        float(s["amounts"]["revenue"]) for s in report.feeds["work_orders"]["waterfall"]
    )
    expected = {"verdict": report.verdict, "overflow": 0, "foreign": 0, "days": 38}
    expected["loaded"] = pytest.approx(loaded / received, abs=0.005)
    assert json.loads(re.search(r'<pre id="found">(.*?)</pre>', shown)[1]) == [expected] * len(
        WIDTHS
    )
