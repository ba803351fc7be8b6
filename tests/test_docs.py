"""The Python blocks of the README and the manual run as they stand."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from aeon_ordinal._extras import import_mlflow

ROOT = Path(__file__).parents[1]
PAGES = {
    page: blocks
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (
        blocks := re.findall(
            r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
        )
    )
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mlflow, names = import_mlflow(), {"__name__": "page"}
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path}/mlflow.db")
    try:
        for block in PAGES[page]:
            exec(compile(block, page.name, "exec"), names)
    finally:
        mlflow.set_tracking_uri(None)
        plt.close("all")
