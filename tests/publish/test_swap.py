import sys
from pathlib import Path

import pytest

from formulasheet.publish.site import swapping


@pytest.fixture
def folders(tmp_path):
    for name in ("new", "html"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.txt").touch()
    return tmp_path / "new", tmp_path / "html"


@pytest.fixture
def no_exchange(monkeypatch):
    monkeypatch.setattr(swapping, "_exchange", lambda *_: False)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot exchange two folders")
def test_the_folders_change_places_in_one_step(folders):
    new, place = folders
    if not swapping._exchange(new, place):
        pytest.skip("this file system cannot exchange two folders")
    assert (names(place), names(new)) == (["new.txt"], ["html.txt"])


def test_two_steps_leave_only_the_new_folder(folders, no_exchange):
    new, place = folders
    swapping.swap_in(new, place)
    assert (names(place), names(place.parent)) == (["new.txt"], ["html"])


def test_an_interruption_between_the_two_steps_puts_the_old_folder_back(folders, no_exchange, monkeypatch):
    new, place = folders
    rename = Path.rename

    def interrupted(path, target):
        if path == new:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        swapping.swap_in(new, place)
    assert names(place) == ["html.txt"]


def test_a_kill_between_the_two_steps_is_undone_by_the_next_run(folders):
    _, place = folders
    place.rename(place.with_name(".html.old"))
    swapping.recover(place)
    assert names(place) == ["html.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights on Windows")
def test_a_linked_folder_is_replaced_and_not_emptied(folders, no_exchange):
    new, sources = folders
    link = sources.with_name("link")
    link.symlink_to(sources)
    swapping.swap_in(new, link)
    assert (names(link), names(sources)) == (["new.txt"], ["html.txt"])
