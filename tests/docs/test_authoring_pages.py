"""The tutorial and the pages on checks work when followed to the letter, and the reference is complete."""

import re
import shlex
import sys

import pytest

from formulasheet import limits
from formulasheet.cli import main
from formulasheet.equations.functions import FUNCTIONS
from formulasheet.evidence import CheckRecord
from formulasheet.loading.checks import SweepRecord
from formulasheet.loading.record import Record
from formulasheet.records.models import Citation, EquationRecord, Excuse, SheetRecord, Source, SymbolRecord

BLOCK = re.compile(r'```(\w+)(?: title="(add to )?([^"]+)")?\n(.*?)```', re.DOTALL)


def steady(printed):
    """Without what differs between machines: times, absolute paths and sampled digits."""
    return re.sub(
        r"(?<= in )[\d.]+ s$|(?<=^Site: ).*|(?<=Monte Carlo: ).*", "...", printed, flags=re.MULTILINE
    )


FOLLOWED = [
    "tutorial",
    "checks",
    "judging",
    "planted-errors",
    "marks",
    "measuring",
    "lecture-notes",
    "docstrings",
]


@pytest.mark.parametrize("page", [f"{name}.md" for name in FOLLOWED])
def test_following_the_page_prints_what_it_shows(repository, tmp_path, monkeypatch, capsys, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setattr(sys, "argv", ["formulasheet"])  # A failure repeats the command as it was started.
    for language, adds, file, body in BLOCK.findall((repository / "docs" / page).read_text(encoding="utf-8")):
        if file:
            tmp_path.cwd().joinpath(file).parent.mkdir(parents=True, exist_ok=True)
            with tmp_path.cwd().joinpath(file).open("a" if adds else "w", encoding="utf-8") as stream:
                stream.write("\n" * bool(adds) + body)
        for example in body.split("$ ")[1:] if language == "console" else ():
            command, _, shown = example.partition("\n")
            program, *words = shlex.split(command, comments=True)
            if program == "cd":
                monkeypatch.chdir(words[0])
            else:
                assert main(words) == (1 if command.endswith("# exits 1") else 0), command
                printed = capsys.readouterr().out
                assert not shown or steady(printed) == steady(shown)
    assert (tmp_path.cwd() / "build/results.json").exists()


def test_the_reference_names_every_key_function_and_limit(repository):
    page = (repository / "docs/records.md").read_text(encoding="utf-8")
    both = BLOCK.sub("", page + (repository / "docs/equations.md").read_text(encoding="utf-8"))
    in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", both))))
    kinds = [
        Record,
        EquationRecord,
        CheckRecord,
        SweepRecord,
        SymbolRecord,
        Citation,
        Excuse,
        Source,
        SheetRecord,
    ]
    keys = {field.alias or name for kind in kinds for name, field in kind.model_fields.items()}
    assert {*FUNCTIONS, *keys} <= in_code
    stated = (
        page.split("## Limits")[1]
        .replace(" MB", ",000,000")
        .replace(" million", ",000,000")
        .replace("one day", "86,400")
    )
    assert {f"{value:,}" for name, value in vars(limits).items() if name.isupper()} <= set(
        re.findall(r"\d[\d,]*", stated)
    )


def test_every_link_between_the_pages_leads_somewhere(repository):
    for page in [repository / "README.md", *(repository / "docs").glob("*.md")]:
        text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                    f"{page.name}: {anchor}"
                )


def test_the_readme_lists_every_page(repository):
    manual = (repository / "README.md").read_text(encoding="utf-8").split("## Manual")[1]
    listed = re.findall(r"\]\(docs/([^)]+)\)", manual)
    assert sorted(listed) == sorted(page.name for page in (repository / "docs").glob("*.md"))
