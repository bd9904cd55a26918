from playwright.sync_api import expect

from formulasheet.authoring.preview import serving
from formulasheet.authoring.starting import start_sheet
from formulasheet.verification.run import Options


def test_an_open_page_reloads_to_show_a_failure_and_its_mending(visit, tmp_path):
    start_sheet(tmp_path)
    (tmp_path / "formulas/basics/capacitor-discharge.toml").unlink()
    record = tmp_path / "formulas/basics/photon-energy.toml"
    right = record.read_bytes()
    with serving(tmp_path, 0, Options()) as session:
        page = visit(session.url)
        troubles = page.locator("#fs-troubles")
        record.write_bytes(right.replace(b"E = h", b"E = 2 * h"))
        session.refresh()
        expect(troubles).to_contain_text("F1.01 Energy of a photon: failed", timeout=60_000)
        record.write_bytes(right)
        session.refresh()
        expect(page.locator("article")).to_contain_text("1/1 checked", timeout=60_000)
        expect(troubles).to_have_count(0)
        page.close()
