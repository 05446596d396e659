import errno
import os

import pytest
from site_helpers import contents

from sitegen.store.atomic import write_atomically


def test_a_failed_write_leaves_the_previous_file(tmp_path, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_atomically(tmp_path / "table.tex", b"first")
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(OSError, match=r"table\.tex"):
        write_atomically(tmp_path / "table.tex", b"second")
    assert contents(tmp_path) == {"table.tex": b"first"}
