import errno
import hashlib
import os
from pathlib import Path

import pytest

from lonscope.errors import InputError
from lonscope.stored import outputs


def test_a_failed_write_leaves_every_old_file_whole(tmp_path):
    def fill_the_disk(file):
        file.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    first, second = tmp_path / "a", tmp_path / "b"
    outputs.write({first: b"old", second: b"old"})
    with pytest.raises(InputError, match=r"Cannot write .*b: No space left.*Free some space"):
        outputs.write({first: b"new", second: fill_the_disk})
    assert [file.read_bytes() for file in tmp_path.glob("[!.]*")] == [b"old", b"old"]
    assert len(list(tmp_path.iterdir())) == 3


def test_a_link_and_the_permissions_stay(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    outputs.write({link: b"new"})
    assert (link.is_symlink(), file.read_bytes()) == (True, b"new")
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="this command reads"):
        outputs.write({link: b"newer"}, [None, file])


def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        outputs.write({pipe: b"text"})
        assert reader.read() == b"text" and pipe.is_fifo()


@pytest.mark.parametrize(
    ("path", "cause"),
    [(".", "is a folder"), ("file/a", "file is a file"), (f"new/{'研' * 90}/a", "too long")],
    ids=["folder", "below a file", "long"],
)
def test_a_place_is_tried_without_a_trace(path, cause, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=f"Cannot write .*{cause}.*another path"):
        outputs.check(tmp_path / path)
    outputs.check(tmp_path / "new" / "a")
    assert [file.name for file in tmp_path.iterdir()] == ["file"]


def test_only_the_manifest_makes_a_file_ours(tmp_path):
    first, moved = tmp_path / "first", tmp_path / "moved"
    outputs.write({first / "a\n ü": b"one\n", first / "b": b"one\n"})
    first.rename(moved)
    outputs.write({moved / "a\n ü": b"two\n"})
    (moved / "b").write_bytes(b"one\nand a note of mine\n")
    (moved / "copy").write_bytes(b"one\n")
    for name in ("b", "copy"):
        with pytest.raises(InputError, match="did not write it, or it was changed since"):
            outputs.write({moved / name: b"three\n"})


def test_a_kill_between_two_files_leaves_both_ours(tmp_path, monkeypatch):
    files, replace = [tmp_path / "a", tmp_path / "b"], Path.replace
    outputs.write(dict.fromkeys(files, b"old"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            Path, "replace", lambda own, to: replace(own, to) if to.name == "a" else 1 / 0
        )
        outputs.write(dict.fromkeys(files, b"new"))
    assert [file.read_bytes() for file in files] == [b"new", b"old"]
    outputs.write(dict.fromkeys(files, b"newer"))


def test_release_2s_receipt_still_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path))
    (file := tmp_path / "predicted.csv").write_bytes(b"old")
    assert not outputs.is_own(file)
    (tmp_path / "written").mkdir()
    (tmp_path / "written" / hashlib.sha256(b"old").hexdigest()).touch()
    assert outputs.is_own(file)
