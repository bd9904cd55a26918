"""The picture of a swing: the whole trace with its window, the fit, and what the fit leaves over."""

import io
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from formulasheet.errors import SheetError, legible
from formulasheet.files import write_atomically
from formulasheet.naming import numbered
from formulasheet.pendulum.readings import Log
from formulasheet.pendulum.swing import Swing
from formulasheet.quantities.arrays import Floats

# Stored in the PNG, so that a later run can tell its own plot from any other file of that name.
_MAKER = "formulasheet swing"
_COLUMNS = 2000
_DATA, _FIT, _WINDOW = "#1f5f99", "#d9730d", "#e4f1e1"


def swing_plot(log: Log, swing: Swing) -> bytes:
    """A PNG."""
    trace, unit = swing.trace, swing.trace.unit.text
    # A clock that counts from 1970 is shown from the log's start.
    zero = swing.origin + trace.time[0] if abs(swing.origin) > 1e6 else 0.0
    shift = swing.origin - zero
    inside = slice(*np.searchsorted(trace.time, swing.fit.span))
    time, values = trace.time[inside], trace.values[inside]
    fitted = swing.fit.curve(time)

    figure = Figure(figsize=(9, 7), dpi=110, layout="constrained")
    whole, fit, residual = figure.subplots(3, height_ratios=[2, 3, 2])
    residual.sharex(fit)
    whole.axvspan(swing.window[0] - zero, swing.window[1] - zero, color=_WINDOW, label="window")
    whole.plot(*_thinned(trace.time + shift, trace.values), color=_DATA, lw=0.7, label="log")
    whole.axhline(swing.rest, color="0.4", lw=0.7, ls=":", label="rest")
    fit.plot(*_thinned(time + shift, values), color=_DATA, lw=2, label="log")
    fit.plot(*_thinned(time + shift, fitted), color=_FIT, lw=0.9, label="equation of motion")
    residual.plot(*_thinned(time + shift, values - fitted), color=_DATA, lw=0.5)
    residual.axhline(0, color=_FIT, lw=0.9)
    for axes in (whole, fit):
        axes.set_ylabel(f"{trace.signal}, {unit}", parse_math=False)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, borderaxespad=0)
    residual.set_ylabel(f"residual, {unit}", parse_math=False)
    residual.set_xlabel("time from the first sample, s" if zero else "time, s")
    for axes in (whole, fit, residual):
        axes.margins(x=0.005)
        axes.spines[["top", "right"]].set_visible(False)
    title = ("SIMULATED, not a measurement: " if log.simulated else "") + legible(Path(log.file).name)
    figure.suptitle(title, x=0.01, ha="left", parse_math=False, color="#b3261e" if log.simulated else "black")
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A file's name may be in any script.
        figure.savefig(image, format="png", metadata={"Software": _MAKER, "Title": ascii(title)[1:-1]})
    return image.getvalue()


def is_free_for_plot(path: Path) -> bool:
    """Whether nothing is there, or only an earlier plot of ours."""
    if not path.exists():
        return not path.is_symlink()
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return f"Software\0{_MAKER}".encode() in stream.read(512)


def save_plot(image: bytes, log: Path, chosen: Path | None) -> Path:
    """Save where asked, or else nearby."""
    if chosen is not None:
        if chosen.suffix.lower() != ".png":
            raise SheetError(f"--plot '{chosen}' does not end in .png", "Name a PNG file")
        if not is_free_for_plot(chosen):
            remedy = "Give --plot another name"
            raise SheetError("this file exists and is not an earlier plot", remedy, chosen)
        write_atomically(chosen, image)
        return chosen
    return save_nearby(log, "swing.png", is_free_for_plot, lambda path: write_atomically(path, image))


def save_nearby(
    source: Path, ending: str, is_free: Callable[[Path], bool], write: Callable[[Path], None]
) -> Path:
    """Write under the source's name in the working folder, or in a temporary one if that cannot be written."""
    names = (Path(f"{stem}.{ending}") for stem in numbered(source.stem[:100]))
    try:
        path = next(filter(is_free, names))
        write(path)
    except OSError:
        path = Path(tempfile.mkdtemp(prefix="formulasheet-")) / ending
        write(path)
    return path


def _thinned(time: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The highest and lowest sample in each pixel's width, in their order."""
    width = len(time) // _COLUMNS
    if width < 4:
        return time, values
    rows = values[: len(values) // width * width].reshape(-1, width)
    kept = np.sort([rows.argmin(axis=1), rows.argmax(axis=1)], axis=0) + width * np.arange(len(rows))
    indices = np.append(kept.T.ravel(), len(time) - 1)
    return time[indices], values[indices]
