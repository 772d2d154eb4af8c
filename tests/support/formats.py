"""The fixtures of each input format, and how to make cuDNN write its API log."""

import re
import resource

from support.build import ROOT, SANITIZE
from support.recording import dnntrace, words

FORMATS = ROOT / "tests/fixtures/formats"
FRAMEWORKS = ROOT / "tests/fixtures/frameworks"
TRACE = FORMATS / "trace-1"
SAVED = FORMATS / "report-1.json"


def logging_to(path, release):
    level = {"CUDNN_LOGLEVEL_DBG": 3} if release.major >= 9 else {"CUDNN_LOGINFO_DBG": 1}
    return {**release.env, **level, "CUDNN_LOGDEST_DBG": path}


def log_records(major):
    """The records of the fixture for that major release, each with the blank lines after it."""
    return re.split(r"(?m)^(?=[IWE]! )", (FORMATS / f"cudnn-{major}.log").read_text())[1:]


def log_record(major, function):
    return next(text for text in log_records(major) if f" {function}()" in text)


def confine():
    """A sanitizer's shadow memory would count against the cap."""
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZE:
        resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))


def refusal(*arguments, **options):
    """The message with which `report` refuses these arguments, within a cap on memory and time."""
    done = dnntrace("report", *arguments, check=False, preexec_fn=confine, **options)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return words(done.stderr)
