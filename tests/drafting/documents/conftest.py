import textwrap

import pytest

from formulasheet.drafting.documents import find_displays


@pytest.fixture
def find(tmp_path):
    """Write a document, and any {path: text} around it, and give its findings."""

    def write_and_read(name, text, others=None):
        folder = tmp_path / "home" / "course" / "notes"
        for file, content in {name: text, **(others or {})}.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
        return find_displays(folder / name, {})

    return write_and_read
