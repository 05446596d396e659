import pytest
from store_helpers import loadable

from sitegen.settings import Settings
from sitegen.store import record
from sitegen.store.archive import update_archive


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def add(archive):
    def add_runs(*runs, **options):
        return update_archive(archive, list(map(loadable, runs)), Settings(), **options)

    return add_runs


@pytest.fixture
def stored(archive):
    return lambda run_id="a": record.read(archive / "runs" / run_id)
