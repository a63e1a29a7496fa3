import pytest

from errata import ErrataError
from errata.store.writer import FileWrite, Writer, write_atomically
from tests.conftest import snapshot, write


def test_a_file_changed_meanwhile_undoes_the_whole_change(home, tmp_path):
    one, two = write(home / "one", "1"), write(home / "two", "edited")
    changes = [FileWrite(one, b"1", b"x"), FileWrite(home / "new", None, b"x"), FileWrite(two, b"2", b"x")]
    with pytest.raises(ErrataError, match="changed meanwhile"):
        Writer(tmp_path / "state").apply(changes)
    assert snapshot(home) == {one: b"1", two: b"edited"}


def test_a_link_stays_a_link_and_the_mode_is_kept(home):
    target = write(home / "target", "old")
    target.chmod(0o600)
    mode = target.stat().st_mode
    (home / "link").symlink_to(target)
    write_atomically(home / "link", b"new")
    assert ((home / "link").is_symlink(), target.read_bytes(), target.stat().st_mode) == (True, b"new", mode)
