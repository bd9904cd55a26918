"""`formulasheet schema`: print a JSON Schema."""

import argparse

from formulasheet.authoring.starting import FILES, schema_text


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "a record (the default), sources.toml or sheet.toml"
    parser.add_argument("file", nargs="?", choices=FILES, default="record", help=summary)


def run(arguments: argparse.Namespace) -> int:
    print(schema_text(arguments.file), end="", flush=True)
    return 0
