import pytest

from formulasheet.cli import main
from formulasheet.loading.sheet import load_sheet, load_usable_part


@pytest.fixture
def root(write_sheet, monkeypatch):
    root = write_sheet({"formulas/pendulum/broken.toml": 'id = "F6.07"\ntitle = no quotes'})
    monkeypatch.chdir(root / "formulas")
    return root


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        (["F6.11"], "formulas/pendulum/F6.11.toml"),
        (["F60.1"], "formulas/F60.1.toml"),
        (["9.10"], "formulas/9.10.toml"),
        (["snell", "--module", "optics/rays"], "formulas/optics/rays/snell.toml"),
        (["snell", "--module", "formulas/optics/"], "formulas/optics/snell.toml"),
        (["sources"], "formulas/sources-2.toml"),
        (["broken", "--module", "pendulum"], "formulas/pendulum/broken-2.toml"),
    ],
)
def test_the_record_loads_as_it_is_from_the_right_folder(root, arguments, file):
    assert main(["new", *arguments]) == 0
    assert load_usable_part(root)[0][arguments[0]].file == file


def test_the_title_stays_text(root):
    (root / "formulas/pendulum/broken.toml").unlink()
    title = r'Snell\'s "law" <b> {{ x }} \theta 𝜃'
    assert main(["new", "A", "--title", title]) == 0
    assert load_sheet(root)["A"].title == title


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["f6.07"], "formulas/pendulum/broken.toml: the ID 'f6.07' is taken"),
        (["../F1"], "cannot be an ID"),
        (["F1", "--module", "../checks"], "is no module"),
        (["F1", "--root", "nowhere"], "formulasheet init"),
    ],
)
def test_refusals_write_nothing(root, capsys, arguments, message):
    assert main(["new", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in root.rglob("*.toml")] == ["broken.toml"]
