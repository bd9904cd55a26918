"""Measure each kind of work beside its yardstick, and print the table of docs/performance.md.

    pip install -e ".[benchmarks,pdf]"
    python benchmarks/run.py [PART ...] [--repeats N]

It works in a temporary folder, and wants a quiet Linux machine.
"""

from __future__ import annotations

import argparse
import itertools
import json
import random
import re
import shutil
import statistics
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from formulasheet.files import FIRST_SHEET_PARTS, first_sheet
from generated_sheet import write_sheet, write_table_sheet
from live_preview import previewing
from processes import Measured, peak_of_all, python, side_by_side

HERE = Path(__file__).parent
PERIOD = "formulas/pendulum/small-swing-period.toml"
Row = tuple[str, object, str, str]  # The work, our figure, the yardstick's, and their ratio.


def compared(work: str, yardstick: str, *both: Measured) -> Row:
    ours, theirs = both
    return work, ours, f"{yardstick} {theirs}", f"{ours.seconds / theirs.seconds:.2g} times"


def sampling(_: Path, repeats: int) -> Iterator[Row]:
    def spread(library: str, draws: str) -> Measured:
        process = python(HERE / "spread_of_inertia.py", library, draws)
        report = process.reported()
        assert abs(report["spread"] / 1.8751e-5 - 1) < 2e-3 and (
            draws != "accurate" or report["error"] <= 1.0001e-4
        )
        return process

    libraries = ("formulasheet", "NumPy", "suncal", "MetroloPy")
    times = side_by_side({name: partial(spread, name, "accurate") for name in libraries}, repeats)
    ours = times.pop("formulasheet")
    ratio = min(peer.seconds for peer in times.values()) / ours.seconds
    peers = "; ".join(f"{name} {time}" for name, time in times.items())
    yield "F9.03's spread to 1e-4", ours, peers, f"{ratio:.0f} times faster"
    works = {name: partial(spread, name, "1e8") for name in libraries[:2]}
    yield compared("1e8 draws of it", "NumPy", *side_by_side(works, repeats).values())


def stepping(_: Path, repeats: int) -> Iterator[Row]:
    for integrator in ("RK4", "Euler"):
        process = python(HERE / "logged_swing.py", integrator)
        logged, bare = (process.reported()[name] for name in ("logged", "bare"))
        ours = f"{logged:,.0f} steps/s, {process.megabytes:.0f} MB"
        beside = f"bare `mj_step` {bare:,.0f} steps/s"
        yield f"A logged swing, {integrator}", ours, beside, f"{logged / bare:.0%}"


def verify(root: Path, *options: str, cold: bool = False, cores: int | None = None) -> Measured:
    if cold:
        shutil.rmtree(root / "build", ignore_errors=True)
    return python("-m", "formulasheet", "verify", "--strict", "--root", root, *options, cores=cores)


def evaluate(root: Path, *words: str) -> Measured:
    measured = python("-m", "formulasheet", "eval", "--root", root, *words)
    assert "contribution" in measured.printed and "Monte Carlo" in measured.printed
    return measured


def build_alone(root: Path) -> Measured:
    return python("-m", "mkdocs", "build", "-q", "-f", root / "mkdocs.yml", "-d", root / "build/alone")


def import_numpy() -> Measured:
    return python("-c", "import numpy")


def first_sheet_in(folder: Path) -> Path:
    """A copy, which the parts of one run share."""
    root = folder / "first-sheet"
    if not root.exists():
        root.mkdir()
        for part in FIRST_SHEET_PARTS:
            source = first_sheet() / part
            (shutil.copytree if source.is_dir() else shutil.copy)(source, root / part)
    return root


def generated_in(folder: Path, count: int) -> Path:
    root = folder / f"{count}-formulas"
    return root if root.exists() else write_sheet(root, count)


def cold(folder: Path, repeats: int) -> Iterator[Row]:
    works = {str(cores): partial(verify, first_sheet_in(folder), cold=True, cores=cores) for cores in (2, 1)}
    two, one = side_by_side(works, repeats).values()
    yield "Cold, on two cores", two, f"on one {one}", f"{one.seconds / two.seconds:.2f} times faster"


def warm(folder: Path, repeats: int) -> Iterator[Row]:
    root, edits = first_sheet_in(folder), itertools.count(1)
    verify(root)

    def after_an_edit(*options: str) -> Measured:
        """F6.07, on which a lesson rests, gets an equation that is true and has not been seen before."""
        text = (first_sheet() / PERIOD).read_text(encoding="utf-8")
        (root / PERIOD).write_text(text.replace("T = 2 *", f"T = 2.{'0' * next(edits)} *"), encoding="utf-8")
        measured = verify(root, *options)
        formulas = json.loads((root / "build/results.json").read_text(encoding="utf-8"))["formulas"]
        assert all(
            check["cached"] for f in formulas for check in f["checks"] if check["kind"] == "simulation"
        )
        return measured

    works: dict[str, Callable[[], Measured]] = {
        "no site": partial(after_an_edit, "--no-site"),
        "edited": after_an_edit,
        "builder": partial(build_alone, root),
    }
    no_site, edited, builder = side_by_side(works, repeats + 2).values()
    works = {
        "unchanged": partial(verify, root),
        "eval": partial(evaluate, root, "F6.07", "I=58.208 ± 0.2 kg cm^2", "k=0.344331 ± 0.001"),
        "numpy": import_numpy,
    }
    unchanged, calculated, numpy = side_by_side(works, 7 * repeats).values()
    yield compared("Nothing changed", "importing NumPy", unchanged, numpy)
    yield compared("One equation edited", "MkDocs alone", edited, builder)
    yield compared("The same with `--no-site`", "MkDocs alone", no_site, builder)
    yield compared("`eval` with its budget", "importing NumPy", calculated, numpy)


def scale(folder: Path, repeats: int) -> Iterator[Row]:
    large, small = generated_in(folder, 1000), generated_in(folder, 100)
    works = {root.name: partial(verify, root, cold=True) for root in (large, small)}
    yield compared("1,000 formulas, cold", "100 formulas", *side_by_side(works, repeats).values())
    shutil.rmtree(large / "build")
    together = peak_of_all("-m", "formulasheet", "verify", "--root", large)
    yield "All their processes at once", f"{together:.0f} MB", "", ""
    big, little = (
        sum(f.stat().st_size for f in (root / "build/html").rglob("*")) / 1e6 for root in (large, small)
    )
    yield "Their site's size", f"{big:.1f} MB", f"100 formulas {little:.1f} MB", f"{big / little:.1f} times"


def preview(folder: Path, repeats: int) -> Iterator[Row]:
    root = first_sheet_in(folder)
    verify(root)
    times = saves_in(root, 10 * repeats)
    builder = side_by_side({"builder": partial(build_alone, root)}, repeats)["builder"]
    yield compared("A save to its page in `serve`", "MkDocs alone", median_of(times), builder)
    yield compared("The slowest of those saves", "MkDocs alone", Measured(max(times)), builder)
    large, small = (median_of(saves_in(generated_in(folder, count), 10 * repeats)) for count in (1000, 100))
    yield compared("A save among 1,000 formulas", "100 formulas", large, small)


def saves_in(root: Path, count: int) -> list[float]:
    """Records from all over the sheet get a new title, most of them while the last save is still being worked on."""
    records, rng = sorted(root.glob("formulas/*/*.toml")), random.Random(0)
    times: list[float] = []
    with previewing(root) as served:
        for file in rng.sample(records, count):
            text, title = file.read_text(encoding="utf-8"), f"Saved as number {len(times)}."
            address = f"formulas/{tomllib.loads(text)['id']}.html"
            retitled = re.sub(r"(?m)^title = .*", f'title = "{title}"', text, count=1)
            times.append(served.save(file, retitled, address, title).seconds)
            time.sleep(rng.uniform(0, 3))
    return times


def median_of(times: list[float]) -> Measured:
    return Measured(statistics.median(times))


def tables(folder: Path, repeats: int) -> Iterator[Row]:
    roots = [write_table_sheet(folder / f"{count}-rows", count) for count in (100_000, 100)]
    yield compared("A table of 100,000 rows, cold", "100 rows", *(verify(root) for root in roots))

    def after_an_edit(root: Path) -> Measured:
        with (root / "formulas/module-0/1.toml").open("a", encoding="utf-8") as record:
            record.write("# Edited\n")
        return verify(root)

    def calculate(root: Path) -> Measured:
        return evaluate(root, "G0", "v=3 ± 0.1", "t=2 ± 0.1")

    works: dict[str, Callable[[Path], Measured]] = {
        "With it, another record edited": after_an_edit,
        "With it, nothing changed": verify,
        "With it, `eval`": calculate,
    }
    for name, work in works.items():
        times = side_by_side({root.name: partial(work, root) for root in roots}, 2 * repeats + 1)
        yield compared(name, "100 rows", *times.values())


PARTS = {part.__name__: part for part in (sampling, stepping, cold, warm, scale, preview, tables)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure speed and memory.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--repeats", type=int, default=3, help="runs behind each median")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| Work | formulasheet | Beside | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or PARTS:
            for cells in PARTS[name](Path(folder), arguments.repeats):
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
