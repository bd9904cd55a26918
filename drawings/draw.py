"""Write the first sheet's figures beside their records."""

import argparse
import sys
from pathlib import Path


def main() -> int:
    from drawings.kit.finding import ROOT, drawers, drawn
    from formulasheet.loading.sheet import load_usable_part

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="a folder, a record or folder/record; else all"
    )
    parser.add_argument("--contact", type=Path, metavar="FOLDER", help="also write contact.png there")
    arguments = parser.parse_args()
    every = {name: (drawer, {name, *name.split("/")}) for name, drawer in drawers()}
    if unknown := set(arguments.names).difference(*(names for _, names in every.values())):
        parser.error(f"nothing draws {', '.join(sorted(unknown))}")

    sheet, _ = load_usable_part(ROOT)
    svgs, status = {}, 0
    for name, (drawer, names) in every.items():
        if arguments.names and names.isdisjoint(arguments.names):
            continue
        try:
            drawing = drawn(sheet, name, drawer)
            svgs[name] = drawing.svg()
        except ValueError as error:
            print(f"{name}: error: {error}", file=sys.stderr)
            status = 1
            continue
        (ROOT / f"formulas/{name}.svg").write_bytes(svgs[name].encode())
        print(f"{name}: {'; '.join(drawing.collisions()) or 'drawn'}")
    if arguments.contact:
        from drawings.kit.contact_sheet import write_contact_sheet

        write_contact_sheet(svgs, arguments.contact / "contact.png")
    return status


if __name__ == "__main__":
    checkout = Path(__file__).resolve().parents[1]
    sys.path[:1] = [str(checkout / "tools"), str(checkout)]
    sys.exit(main())
