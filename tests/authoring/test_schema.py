import json
import re

import pytest
import tomli
from jsonschema import Draft7Validator

from formulasheet.cli import main
from formulasheet.loading.layout import record_files


@pytest.fixture
def validator(capsys):
    def make(*arguments):
        assert main(["schema", *arguments]) == 0
        schema = json.loads(capsys.readouterr().out)
        Draft7Validator.check_schema(schema)
        return Draft7Validator(schema)

    return make


def read(path):
    return tomli.loads(path.read_text(encoding="utf-8"))


def test_every_file_of_a_sheet_is_valid(validator, frozen_sheet):
    records, files = validator(), record_files(frozen_sheet)
    assert len(files) > 8
    for file in files:
        records.validate(read(frozen_sheet / file))
    for name in ("sources", "sheet"):
        validator(name).validate(read(frozen_sheet / f"formulas/{name}.toml"))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('id = "F6.07"', "id = 6.07"),
        ('id = "F6.07"', 'id = "F6/07"'),
        ("tolerance", "tolerence"),
        ('"simulation"', '"simulated"'),
        ('unit = "s", ', "unit = true, "),
    ],
)
def test_mistakes_are_not(validator, frozen_sheet, right, wrong):
    text = (frozen_sheet / "formulas/pendulum/small-swing-period.toml").read_text(encoding="utf-8")
    assert not validator().is_valid(tomli.loads(text.replace(right, wrong)))


def test_every_file_of_a_new_sheet_leads_an_editor_to_its_schema(tmp_path):
    main(["init", str(tmp_path)])
    main(["new", "A", "--module", "deep/down", "--root", str(tmp_path)])
    files = list(tmp_path.glob("formulas/**/*.toml"))
    assert len(files) == 5
    for file in files:
        schema = file.parent / re.match("#:schema (.*)", file.read_text(encoding="utf-8"))[1]
        Draft7Validator(json.loads(schema.read_bytes())).validate(read(file))
    assert all(
        (tmp_path / rule["schema"]["path"]).is_file() for rule in read(tmp_path / ".taplo.toml")["rule"]
    )
