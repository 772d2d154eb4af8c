import itertools

import pytest

from support.clients import Clients
from support.recording import record_into


@pytest.fixture(scope="session")
def clients(tmp_path_factory):
    return Clients(tmp_path_factory.mktemp("clients"))


@pytest.fixture
def record(tmp_path):
    """record(*command, options=(), env=None, check=True) gives a support.recording.Recording."""
    numbers = itertools.count()

    def record_next(*command, **options):
        return record_into(tmp_path / f"trace-{next(numbers)}", *command, **options)

    return record_next
