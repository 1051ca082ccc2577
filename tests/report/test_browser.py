"""The page as a real browser shows it, with no network and away from its figure files."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest
from report.made_up import GAINS, PROVENANCE, everything

from fetaflow.report import write_report

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# The report runs no script, so a page around it, as wide as a phone, does the measuring.
PROBE = """<!doctype html>
<iframe src="report.html" width="380" height="800"></iframe><output></output>
<script>
onload = () => {
  const page = frames[0].document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  document.querySelector("output").textContent = JSON.stringify({
    verdict: page.querySelector(".verdict").innerText,
    figures: all("img").map((image) => image.naturalWidth > 0 && image.height > 50),
    tables: all("table").map((table) => table.rows.length > 1 && table.offsetHeight > 0),
    outside: all("[src], [href]").map((node) => node.getAttribute("src") ?? node.getAttribute("href"))
      .filter((address) => !/^(data:|#)/.test(address)),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
};
</script>"""


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")
def test_opens_offline_with_its_tables_and_figures(tmp_path):
    name = "a_very_long_name_" * 6
    write_report(everything(GAINS | {name: 9}, dataset=name), PROVENANCE, tmp_path)
    shutil.rmtree(tmp_path / "figures")
    probe = tmp_path / "probe.html"
    probe.write_text(PROBE)
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", probe.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    found = json.loads(unescape(re.search("<output>(.*)</output>", shown)[1]))
    assert "9.00 times as likely as random" in found["verdict"]
    assert found["figures"] == [True] * 7
    assert found["tables"] == [True] * 8
    assert found["outside"] == []
    assert found["overflow"] == 0
