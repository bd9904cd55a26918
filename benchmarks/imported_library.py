"""Import the docstrings of a real library into an empty folder, and count the verdicts.

    python benchmarks/imported_library.py [REQUIREMENT [MODULE]]

It installs the library, without its dependencies, in a temporary folder. By default that is fluids 1.3.1.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

from processes import python


def main() -> None:
    parser = argparse.ArgumentParser(description="Import a library's docstrings, and count the verdicts.")
    parser.add_argument("requirement", nargs="?", default="fluids==1.3.1")
    parser.add_argument("module", nargs="?", help="by default the requirement's name")
    arguments = parser.parse_args()
    module = arguments.module or re.split(r"[^\w.]", arguments.requirement)[0]
    with tempfile.TemporaryDirectory() as folder:
        libraries, root = Path(folder, "libraries"), Path(folder, "sheet")
        python("-m", "pip", "install", "--no-deps", "--target", libraries, arguments.requirement)
        os.environ["PYTHONPATH"] = os.pathsep.join(
            filter(None, (str(libraries), os.environ.get("PYTHONPATH")))
        )
        imported = python("-m", "formulasheet", "import", "--module", module, "--root", root)
        verified = python("-m", "formulasheet", "verify", "--no-site", "--root", root)
        results = json.loads((root / "build/results.json").read_text(encoding="utf-8"))
    print(imported.printed)
    print(f"import: {imported}; then verify: {verified}")
    print(dict(Counter(formula["status"] for formula in results["formulas"])))


if __name__ == "__main__":
    main()
