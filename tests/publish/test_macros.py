"""A sheet's macros leave no trace in what is published."""

import json

from formulasheet.publish.site.content import site_files
from sheets import along_x, record, rows

PROSE = """\
So $FORCE$, but `$\\force$` is code.

> $$
> FORCE = 1
> $$

| Size |
|---|
| $SIZE$ |
"""


def published(make_sheet, force, size):
    prose = PROSE.replace("FORCE", force).replace("SIZE", size)
    top = f"shown = ['{force} > 0']\nnotes = '''\n{prose}'''"
    check = rows(lambda x: 2 * x, *along_x(1, 2, 5))
    files = {
        "formulas/sheet.toml": "[macros]\nforce = '\\mathcal{F}'\nsize = '|#1|'",
        "formulas/x.toml": record("y = 2 * x", check, top=top, x="1", y=f"1; latex = '{force}'"),
        "site/lesson.md": f"# On ${force}$\n\n{prose}",
    }
    sheet, results = make_sheet(files)
    assert not results.misprints and not results.formulas[0].misprints
    return site_files(sheet, results)


def test_the_site_is_as_if_they_had_been_typed_out(make_sheet):
    short, long = (
        published(make_sheet, r"\force", r"\size{x}"),
        published(make_sheet, r"\mathcal{F}", r"\|x\|"),
    )
    assert short["formulas/X1.md"] == long["formulas/X1.md"]
    (one,), (other,) = (json.loads(files["sheet.json"])["formulas"] for files in (short, long))
    assert one.pop("notes") == other.pop("notes").replace(
        "$$\n> \\mathcal{F} = 1\n> $$", r"$$\mathcal{F} = 1$$"
    )
    assert one == other
