import argparse
import importlib
import re

from formulasheet.cli import COMMANDS


def options_of(command):
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"formulasheet.cli.{command}").configure(parser)
    return set(re.findall(r"--[a-z-]+", parser.format_usage()))


def test_the_manual_names_exactly_the_options_that_the_commands_have(repository):
    sections = (repository / "docs/commands.md").read_text(encoding="utf-8").split("\n## ")[1:]
    described = []
    for section in sections:
        firsts = (name.split()[0] for name in section.partition("\n")[0].split(" and "))
        commands = [word for word in firsts if word in COMMANDS]
        if commands:
            named = set(re.findall(r"(?<=`)--[a-z-]+", section))
            options = set().union(*map(options_of, commands))
            assert options - {"--root"} <= named <= options  # The page's opening describes --root.
        described += commands
    assert sorted(described) == sorted(COMMANDS)
