"""Every page of the first sheet's site can be read on a phone, and its links lead somewhere."""

import pytest


def test_no_page_scrolls_sideways_or_loses_its_edge_on_a_phone(first_site, overflows_on_a_phone):
    pages = overflows_on_a_phone(first_site)
    assert len(pages) > 70
    assert [address for address, overflows in pages.items() if overflows] == []


def test_no_link_is_broken(first_site, broken_links):
    assert broken_links(first_site) == []


@pytest.mark.parametrize(("id_", "remarks"), [("F1.03", 0), ("F10.01", 3)])
def test_only_a_check_that_compares_arrays_speaks_of_their_entries(first_site, id_, remarks):
    page = (first_site / f"formulas/{id_}.html").read_text(encoding="utf-8")
    assert page.count("Shown is what is furthest off") + page.count("Of a vector") == remarks
