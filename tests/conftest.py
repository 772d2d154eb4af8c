import itertools

import pytest

from support.clients import Clients
from support.recording import record_into
from support.stranger import Stranger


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


@pytest.fixture
def steered(clients):
    return clients.simulated("steered")


@pytest.fixture
def stranger(steered):
    made = Stranger(steered)
    yield made
    made.remove()
