"""A minimal system of this machine's release, made by debootstrap, and how to run things in it."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from support.build import ROOT, run

DEPS = Path(os.environ.get("DNNTRACE_DEPS", ROOT / ".deps")).resolve()
HOME = "/home/a user"
USER = "1234:1234"
INSTALLING_TIMEOUT = 900


def _mirror():
    """The release's code name, and where and in which components apt gets it on this machine."""
    suite = run("sh", "-c", '. /etc/os-release && echo "$VERSION_CODENAME"').stdout.strip()
    fields = "$(REPO_URI) $(COMPONENT)"
    query = ["apt-get", "indextargets", "--format", fields, f"Release: {suite}"]
    targets = [line.split() for line in run(*query, "Identifier: Packages").stdout.splitlines()]
    mirrors = [mirror for mirror, component in targets if component == "main"]
    assert mirrors, f"apt has no package list for {suite}; run apt-get update"
    return suite, mirrors[0], sorted({name for uri, name in targets if uri == mirrors[0]})


def pristine():
    """Made once and kept."""
    if os.geteuid() != 0 or run("unshare", "--mount", "--pid", "true", check=False).returncode:
        pytest.skip("a clean root needs root's rights, with mount and process namespaces")
    if not shutil.which("debootstrap"):
        pytest.skip("debootstrap is not installed")
    suite, mirror, components = _mirror()
    folder = DEPS / f"debian-{suite}"
    if not folder.exists():
        part = folder.with_suffix(".part")
        shutil.rmtree(part, ignore_errors=True)
        DEPS.mkdir(parents=True, exist_ok=True)
        options = ["--variant=minbase", f"--components={','.join(components)}"]
        # In a namespace, so that no mount outlives an interrupted run.
        bootstrap = ["unshare", "--mount", "debootstrap", *options, suite, part, mirror]
        run(*bootstrap, timeout=INSTALLING_TIMEOUT)
        part.rename(folder)
    return folder


class CleanRoot:
    """A copy of the pristine system, which sees of this machine only the files it is lent."""

    def __init__(self, source, folder):
        run("cp", "-a", source, folder)
        self.folder = folder
        self.lent = {}
        self.home = self.path(HOME)
        self.home.mkdir()
        run("chown", USER, self.home)

    def path(self, inside):
        return self.folder / str(inside).lstrip("/")

    def lend(self, file, inside):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        self.path(inside).touch()
        self.lent[file.resolve()] = self.path(inside)

    def run(self, *command, user=USER, env=None, **options):
        """In HOME, with a bare environment. Whatever the command starts ends with it."""
        steps = [["mount", "-t", "proc", "proc", self.path("/proc")]]
        steps += [["mount", "-t", "tmpfs", "tmpfs", self.path(p)] for p in ("/dev/shm", "/run")]
        steps += [["mount", "--bind", "-o", "ro", *pair] for pair in self.lent.items()]
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": HOME, **(env or {})}
        settings = [f"{name}={value}" for name, value in env.items()]
        chroot = ["chroot", f"--userspec={user}", self.folder]
        steps += [[*chroot, "/usr/bin/env", "-i", "-C", HOME, *settings, *command]]
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        namespaces = ["unshare", "--mount", "--pid", "--kill-child"]
        return run(*namespaces, "sh", "-c", script, **options)

    def apt_get(self, *arguments):
        """Reaches the mirror as this machine does."""
        for name in ("/etc/resolv.conf", "/etc/hosts"):
            shutil.copyfile(name, self.path(name))
        self.path("/etc/apt/apt.conf").write_text(run("apt-config", "dump", "Acquire").stdout)
        no_services = self.path("/usr/sbin/policy-rc.d")
        no_services.write_text("#!/bin/sh\nexit 101\n")
        no_services.chmod(0o755)
        env = {name: value for name, value in os.environ.items() if name.endswith("_proxy")}
        env["DEBIAN_FRONTEND"] = "noninteractive"
        self.run("apt-get", "-y", *arguments, user="0:0", env=env, timeout=INSTALLING_TIMEOUT)
