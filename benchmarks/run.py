"""Measure each kind of work beside its yardstick, and print the table of docs/performance.md.

    pip install -e ".[benchmarks,pdf]"
    python benchmarks/run.py [PART ...] [--repeats N]

It works in a temporary folder, and wants a quiet POSIX machine.
"""

from __future__ import annotations

import argparse
import itertools
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from formulasheet.files import FIRST_SHEET_PARTS, first_sheet
from generated_sheet import write_sheet
from processes import Measured, python, side_by_side

HERE = Path(__file__).parent
Row = tuple[str, object, str, str]  # The work, our figure, the yardstick's, and their ratio.


def sampling(_: Path, repeats: int) -> Iterator[Row]:
    def spread(library: str, draws: str) -> Measured:
        process = python(HERE / "spread_of_inertia.py", library, draws)
        report = process.reported()
        assert abs(report["spread"] / 1.8751e-5 - 1) < 2e-3 and (
            draws != "accurate" or report["error"] <= 1.0001e-4
        )
        return replace(process, seconds=report["seconds"])

    libraries = ("formulasheet", "NumPy", "suncal", "MetroloPy")
    times = side_by_side({name: partial(spread, name, "accurate") for name in libraries}, repeats)
    ours = times.pop("formulasheet")
    ratio = min(peer.seconds for peer in times.values()) / ours.seconds
    peers = "; ".join(f"{name} {time}" for name, time in times.items())
    yield "F9.03's spread to 1e-4", ours, peers, f"{ratio:.0f} times faster"
    for draws in ("1e7", "1e8"):
        ours, numpy = side_by_side(
            {name: partial(spread, name, draws) for name in libraries[:2]}, repeats
        ).values()
        ratio = ours.seconds / numpy.seconds
        yield f"{draws} draws of it", ours, f"NumPy {numpy}", f"{ratio:.2f} of the time"


def stepping(_: Path, repeats: int) -> Iterator[Row]:
    for integrator in ("RK4", "Euler"):
        process = python(HERE / "logged_swing.py", integrator)
        logged, bare = (process.reported()[name] for name in ("logged", "bare"))
        ours = f"{logged:,.0f} steps/s, {process.megabytes:.0f} MB"
        beside = f"bare `mj_step` {bare:,.0f} steps/s"
        yield f"A logged swing, {integrator}", ours, beside, f"{logged / bare:.0%}"


def verify(root: Path, *options: str, cold: bool = False) -> Measured:
    if cold:
        shutil.rmtree(root / "build", ignore_errors=True)
    return python("-m", "formulasheet", "verify", "--strict", "--root", root, *options)


def copy_of_first_sheet(folder: Path) -> Path:
    for part in FIRST_SHEET_PARTS:
        source = first_sheet() / part
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / part)
    return folder


def cold(folder: Path, repeats: int) -> Iterator[Row]:
    root = copy_of_first_sheet(folder)
    works = {jobs: partial(verify, root, "--no-site", "--jobs", jobs, cold=True) for jobs in ("2", "1")}
    two, one, whole = side_by_side(works | {"site": partial(verify, root, cold=True)}, repeats).values()
    ratio = one.seconds / two.seconds
    yield "First sheet, cold, `--jobs 2`", two, f"`--jobs 1` {one}", f"{ratio:.2f} times faster"
    yield "First sheet, cold, with its site", whole, "", ""


def warm(folder: Path, repeats: int) -> Iterator[Row]:
    root = copy_of_first_sheet(folder)
    verify(root)
    edits = itertools.count(1)

    def after_an_edit(*options: str) -> Measured:
        """F6.07, on which a lesson rests, gets an equation that is true and has not been seen before."""
        record = "formulas/pendulum/small-swing-period.toml"
        text = (first_sheet() / record).read_text(encoding="utf-8")
        (root / record).write_text(text.replace("T = 2 *", f"T = 2.{'0' * next(edits)} *"), encoding="utf-8")
        measured = verify(root, *options)
        formulas = json.loads((root / "build/results.json").read_text(encoding="utf-8"))["formulas"]
        assert all(
            check["cached"] for f in formulas for check in f["checks"] if check["kind"] == "simulation"
        )
        return measured

    works: dict[str, Callable[[], Measured]] = {
        "imports": partial(python, "-c", "import sympy, pint, pydantic"),
        "one equation edited": partial(after_an_edit, "--no-site"),
        "nothing changed": partial(verify, root, "--no-site"),
        "whole": after_an_edit,
        "builder": partial(
            python, "-m", "mkdocs", "build", "-q", "-f", root / "mkdocs.yml", "-d", root / "build/alone"
        ),
    }
    times = side_by_side(works, 2 * repeats + 1)
    for name in ("nothing changed", "one equation edited"):
        ratio = times[name].seconds / times["imports"].seconds
        beside = f"importing SymPy, Pint and pydantic {times['imports']}"
        yield f"`--no-site`, {name}", times[name], beside, f"{ratio:.2f} times"
    ratio = times["whole"].seconds / times["builder"].seconds
    beside = f"MkDocs alone {times['builder']}"
    yield "With the site, one equation edited", times["whole"], beside, f"{ratio:.2f} times"


def scale(folder: Path, repeats: int) -> Iterator[Row]:
    roots = {str(count): write_sheet(folder / str(count), count) for count in (1000, 100)}
    works = {name: partial(verify, root, "--no-site", cold=True) for name, root in roots.items()}
    large, small = side_by_side(works, repeats).values()
    each = (large.seconds - small.seconds) / 900
    yield "Each further table-checked formula", f"{each * 1000:.1f} ms", "", ""
    with_site = side_by_side(
        {name: partial(verify, root, cold=True) for name, root in roots.items()}, repeats
    )
    for work, (many, few) in {"`--no-site`": (large, small), "with the site": with_site.values()}.items():
        ratio = many.seconds / few.seconds
        yield f"1,000 formulas, cold, {work}", many, f"100 formulas {few}", f"{ratio:.1f} times"
    big, little = (
        sum(f.stat().st_size for f in (root / "build/html").rglob("*")) / 1e6 for root in roots.values()
    )
    yield "Their site's size", f"{big:.1f} MB", f"100 formulas {little:.1f} MB", f"{big / little:.1f} times"


PARTS = {part.__name__: part for part in (sampling, stepping, cold, warm, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure speed and memory.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--repeats", type=int, default=3, help="runs behind each median")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| Work | formulasheet | Beside | Ratio |\n|---|---|---|---|")
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for cells in PARTS[name](Path(folder), arguments.repeats):
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
