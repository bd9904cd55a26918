"""One picture of many drawings, each as a phone shows it in the light scheme and in the dark."""

import base64
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from playwright.sync_api import sync_playwright

_STYLE = """
body { margin: 0; display: grid; grid-template-columns: repeat(4, 375px); font: 12px sans-serif; }
div { padding: 4px 16px 10px; border-bottom: 1px solid gray; }
img { display: block; width: 100%; }
.dark { background: #1e2129; color: white; }
.dark img { filter: invert(0.88) hue-rotate(180deg); }
"""


def write_contact_sheet(svgs: Mapping[str, str], path: Path) -> None:
    cells = (
        f'<div class="{scheme}">{name}<img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'
        "</div>"
        for name, svg in svgs.items()
        for scheme in ("light", "dark")
    )
    with sync_playwright() as playwright:
        program = os.environ.get("FORMULASHEET_BROWSER") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_viewport_size({"width": 1500, "height": 100})
        page.set_content(f"<style>{_STYLE}</style>{''.join(cells)}")
        page.screenshot(path=path, full_page=True)
