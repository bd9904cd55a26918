"""The report of a measurement: a Markdown page with its plots, fit for a sheet's site/."""

import hashlib
import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

import jinja2

from formulasheet import __version__
from formulasheet.errors import SheetError, legible
from formulasheet.files import write_atomically
from formulasheet.pendulum import bench_summary, swing_summary
from formulasheet.pendulum.formulas import Role
from formulasheet.pendulum.measurement import Measurement
from formulasheet.pendulum.plot import is_free_for_plot, save_nearby, swing_plot

# Markdown shows nothing of a link definition. The digest tells an untouched report from an edited one.
_SEAL = "[//]: # (formulasheet bench {})\n"
# Markup characters; an underscore that is not inside a word; and what would start a list, as - or 1. does.
_MARKUP = re.compile(
    r"[\\`*\[\]<>#$@|&~]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )|(?<=\d\d)[.)](?= )"
)


def _escaped(text: object) -> str:
    """One line in which nothing is read as Markdown, math, HTML or a lesson's directive."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(legible(str(text)).split()))


def save_report(result: Measurement, chosen: Path | None, commit: str | None, sheet: str | None) -> Path:
    """Save where asked, or else nearby. `commit` is the record's, and `sheet` the commit of the formulas."""
    write = partial(_write, result, commit=commit, sheet=sheet)
    if chosen is None:
        return save_nearby(result.record.path, "report.md", lambda page: not _taken(page, result), write)
    if chosen.suffix != ".md":
        raise SheetError(f"--report '{chosen}' does not end in .md", "Name a Markdown page")
    if taken := _taken(chosen, result):
        remedy = "Give --report another name"
        raise SheetError("this file exists and is not an untouched report", remedy, taken)
    write(chosen)
    return chosen


def _plots(page: Path, result: Measurement) -> list[Path]:
    return [page.with_suffix(f".{each.run.table}.png") for each in (result.free, result.motor) if each]


def _taken(page: Path, result: Measurement) -> Path | None:
    """The first of the report's files that holds something other than an earlier report's output."""
    if page.is_file():
        body, _, seal = page.read_text(encoding="utf-8", errors="replace").rpartition("[//]")
        if f"[//]{seal}" != _seal(body):
            return page
    elif page.exists() or page.is_symlink():
        return page
    return next((plot for plot in _plots(page, result) if not is_free_for_plot(plot)), None)


def _seal(body: str) -> str:
    return _SEAL.format(hashlib.sha256(body.encode()).hexdigest()[:16])


def _write(result: Measurement, page: Path, commit: str | None, sheet: str | None) -> None:
    runs = list(zip(filter(None, (result.free, result.motor)), _plots(page, result), strict=True))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        finalize=_escaped,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    body = environment.get_template("report.md").render(
        result=result,
        paragraphs=[text for text in re.split(r"\n\s*\n", result.record.notes) if text.strip()],
        runs=[(each, quote(plot.name, errors="surrogateescape")) for each, plot in runs],
        commit=commit,
        sheet_commit=sheet,
        version=__version__,
        summary=bench_summary,
        swing_summary=swing_summary,
        Role=Role,
    )
    images = [(plot, swing_plot(each.log, each.swing)) for each, plot in runs]
    for plot, image in images:
        write_atomically(plot, image)
    write_atomically(page, f"{body}\n" + _seal(f"{body}\n"))
