"""The Git commit of a sheet."""

import re
import subprocess
from pathlib import Path

DIRTY = "-dirty"


def commit_of(folder: Path) -> str | None:
    """The folder's commit, with '-dirty' if its files differ from it; None outside a repository."""
    status = _git(folder, "status", "--porcelain=v2", "--branch", "--", ".", ":!build")
    commit = re.search(rb"(?m)^# branch.oid ([0-9a-f]+)$", status)
    suffix = DIRTY if re.search(rb"(?m)^[^#]", status) else ""  # Each line without a # is a changed file.
    return commit[1].decode() + suffix if commit else None


def date_of(commit: str, folder: Path) -> str | None:
    """The day on which it was committed, in its committer's time zone, so that it is the same on every machine."""
    shown = _git(folder, "show", "--no-patch", "--format=%ci", commit.removesuffix(DIRTY), "--")
    day = re.search(rb"(?m)^\d{4}-\d\d-\d\d", shown)
    return day[0].decode() if day else None


def _git(folder: Path, *arguments: str) -> bytes:
    """What Git prints; nothing where it is absent, or refuses."""
    command = ["git", "--no-optional-locks", *arguments]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, timeout=30, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return b""
