"""The real cuDNN releases at hand: the one that CMake found, and any in DNNTRACE_CUDNN_RELEASES.

That variable lists folders, each with `include` and `lib`, separated by colons.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.build import CONFIG


@dataclass(frozen=True)
class Release:
    version: str
    include: Path
    lib: Path

    @property
    def major(self):
        return int(self.version.split(".")[0])

    @property
    def library(self):
        return self.lib / f"libcudnn.so.{self.major}"

    @property
    def env(self):
        """cuDNN 8 finds its sub-libraries only through the search path."""
        inherited = os.environ.get("LD_LIBRARY_PATH")
        return {"LD_LIBRARY_PATH": f"{self.lib}:{inherited}" if inherited else str(self.lib)}


def _read(include, lib):
    headers = [include / name for name in ("cudnn_version.h", "cudnn.h")]
    text = next(header for header in headers if header.exists()).read_text()
    parts = ("MAJOR", "MINOR", "PATCHLEVEL")
    version = ".".join(re.search(rf"#define CUDNN_{part} +(\d+)", text)[1] for part in parts)
    return Release(version, include, lib)


def _find_all():
    found = []
    if CONFIG["cudnn_include"]:
        found.append(_read(Path(CONFIG["cudnn_include"]), Path(CONFIG["cudnn_library"]).parent))
    for root in filter(None, os.environ.get("DNNTRACE_CUDNN_RELEASES", "").split(":")):
        found.append(_read(Path(root, "include"), Path(root, "lib")))
    return found


RELEASES = _find_all()


def release(major):
    """The first release of that major; skips the test if there is none."""
    for candidate in RELEASES:
        if candidate.major == major:
            return candidate
    pytest.skip(f"no cuDNN {major}; name one in DNNTRACE_CUDNN_RELEASES")


def each_release(*majors):
    """Parameters for every release of these majors, and a skipped one for each that is missing."""
    parameters = []
    for major in majors or (7, 8, 9):
        present = [pytest.param(r, id=r.version) for r in RELEASES if r.major == major]
        skip = pytest.mark.skip(reason=f"no cuDNN {major}; name one in DNNTRACE_CUDNN_RELEASES")
        parameters += present or [pytest.param(None, id=str(major), marks=skip)]
    return parameters
