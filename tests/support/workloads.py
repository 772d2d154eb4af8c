"""Records tests/clients/workload.c on the simulated device, under a script of durations."""

import itertools

import pytest


@pytest.fixture
def workload(record, clients, tmp_path):
    """workload(*layers, rules=[...], env={...}) gives the path of a trace."""
    numbers = itertools.count()

    def record_layers(*layers, rules=(), env=None, check=True):
        number = next(numbers)
        script = tmp_path / f"script-{number}"
        script.write_text("".join(f"{rule}\n" for rule in rules))
        env = {"DNNSIM_SCRIPT": script, "DNNSIM_SEED": number + 1, **(env or {})}
        return record(clients.simulated("workload"), *layers, env=env, check=check).path

    return record_layers
