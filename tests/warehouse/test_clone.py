import errno
import os
from unittest import mock

import pytest

from gputrace.files.clone import clone_file


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_clone_has_the_same_bytes_and_changes_by_itself(tmp_path, monkeypatch, is_refused):
    if is_refused:
        monkeypatch.setattr(os, "copy_file_range", mock.Mock(side_effect=OSError(errno.EXDEV, "")), raising=False)
    source, target, content = tmp_path / "source", tmp_path / "target", bytes(range(256)) * 5000
    source.write_bytes(content)
    target.write_bytes(content * 2)
    clone_file(source, target)
    with target.open("ab") as file:
        file.write(b"more")
    assert (source.read_bytes(), target.read_bytes()) == (content, content + b"more")
