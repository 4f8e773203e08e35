import os
import pickle

import pytest

from dfyaudit.workspace import UnreadableFile, read_text
from dfyaudit.workspace.files import MAX_FILE_BYTES

TEXT = "// é😀\r\nmethod M() {}\r// last\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_dropped_and_line_ends_are_kept(write, encoding):
    assert read_text(write("a.dfy", f"\ufeff{TEXT}".encode(encoding))) == TEXT


def test_a_stray_byte_costs_one_character(write):
    assert read_text(write("a.dfy", b"// caf\xe9 x")) == "// caf\ufffd x"


def test_the_size_limit(write):
    assert len(read_text(write("a.dfy", b" " * MAX_FILE_BYTES))) == MAX_FILE_BYTES
    with pytest.raises(UnreadableFile, match="limit of 4 MiB"):
        read_text(write("a.dfy", b" " * (MAX_FILE_BYTES + 1)))


@pytest.mark.parametrize("name", ["missing.dfy", ".", "nul\0.dfy"])
def test_what_is_no_file_is_refused_with_an_error_that_can_leave_a_worker(tmp_path, name):
    with pytest.raises(UnreadableFile) as caught:
        read_text(tmp_path / name)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.dfy")
    with pytest.raises(UnreadableFile, match="not a regular file"):
        read_text(tmp_path / "a.dfy")
