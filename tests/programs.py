"""Programs that tests need, and that a machine may lack."""

import os
import shutil

import pytest


def required_program(*names, advice):
    """The path of the first of these on PATH. Without any, the test is skipped, or fails if CI is set."""
    for name in names:
        if path := shutil.which(name):
            return path
    reason = f"{names[0]} is not on PATH; {advice}"
    raise pytest.fail.Exception(reason) if os.environ.get("CI") else pytest.skip.Exception(reason)
