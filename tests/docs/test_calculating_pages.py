"""The examples in the pages on `eval` and in docs/api.md print what those pages show."""

import doctest
import re
import shlex

import pytest

import formulasheet
from formulasheet.cli import main
from sheets import copy_records_and_checks

SAMPLED = re.compile(r".*(Monte Carlo|Shortest|Standard errors).*")


def blocks(path, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL))


def without_sampled_numbers(text):
    """Their last digits depend on how a release of SciPy scrambles."""
    return SAMPLED.sub(lambda line: re.sub(r"-?\d[\d.,]*(e-?[1-9]\d*)?", "#", line[0]), text)


@pytest.fixture
def in_first_sheet(repository, tmp_path, monkeypatch):
    """Work in a copy that has no results, since those of the last `verify` add warnings."""
    copy_records_and_checks(repository, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("in_first_sheet")
@pytest.mark.parametrize("page", ["calculating.md", "solving.md", "uncertainty.md"])
def test_the_commands_print_what_the_page_shows(repository, capsys, page):
    _, *examples = blocks(repository / "docs" / page, "console").split("$ formulasheet ")
    assert examples
    for example in examples:
        command, shown = example.split("\n", 1)
        main(shlex.split(command))
        assert without_sampled_numbers("".join(capsys.readouterr())) == without_sampled_numbers(shown)


@pytest.mark.usefixtures("in_first_sheet")
def test_the_python_examples_print_what_the_page_shows(repository):
    examples = blocks(repository / "docs" / "api.md", "pycon")
    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, "api.md", None, 0)
    )
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", formulasheet.__all__)
def test_every_public_name_is_documented(repository, name):
    assert f"`{name}`" in (repository / "docs" / "api.md").read_text(encoding="utf-8")
