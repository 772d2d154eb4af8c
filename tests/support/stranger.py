"""A copy of dnntrace and a client that an ordinary user can run, wherever the build is."""

import os
import shutil
import tempfile
from pathlib import Path

from support.build import BUILD, SIM_LIB

UID = 54321


class Stranger:
    """Under root, a user with no name, group or writable home; otherwise whoever runs the tests."""

    def __init__(self, client):
        self.folder = Path(tempfile.mkdtemp(prefix="dnntrace-test-"))
        self.folder.chmod(0o755)
        shutil.copytree(BUILD / "bin", self.folder / "bin")
        shutil.copytree(BUILD / "lib", self.folder / "lib")
        shutil.copytree(SIM_LIB, self.folder / "sim")
        self.client = Path(shutil.copy(client, self.folder))
        self.dnntrace = self.folder / "bin/dnntrace"
        self.work, self.tmp = self.folder / "work", self.folder / "tmp"
        for folder in (self.work, self.tmp):
            folder.mkdir()
            self.give(folder)
        self.env = {
            "HOME": "/nonexistent",
            "TMPDIR": self.tmp,
            "LD_LIBRARY_PATH": self.folder / "sim",
        }
        self.options = {"cwd": self.work}
        if os.getuid() == 0:
            self.options.update(user=UID, group=UID, extra_groups=[])

    def give(self, folder):
        if os.getuid() == 0:
            os.chown(folder, UID, UID)
        return folder

    def remove(self):
        shutil.rmtree(self.folder)
