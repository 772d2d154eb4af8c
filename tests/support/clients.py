"""Compiles the C programs in tests/clients, once for each way that a test asks for."""

import pytest

from support.build import CONFIG, ROOT, SANITIZE, SIM_LIB, run
from support.releases import RELEASES

CLIENTS = ROOT / "tests/clients"
CUDA_INCLUDES = [f"-isystem{folder}" for folder in CONFIG["cuda_includes"].split(";") if folder]


class Clients:
    def __init__(self, folder):
        self.folder = folder
        self.built = {}

    def compile(self, source, *flags, name=None, sanitize=SANITIZE):
        """`source` is a name in tests/clients without its ending, or a path."""
        key = (str(source), *map(str, flags), name, sanitize)
        if key not in self.built:
            path = CLIENTS / f"{source}.c" if isinstance(source, str) else source
            output = self.folder / str(len(self.built)) / (name or path.stem)
            output.parent.mkdir(exist_ok=True)
            common = ["-D_GNU_SOURCE", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread"]
            common += ["-Wno-deprecated-declarations", f"-I{ROOT}/include", f"-I{CLIENTS}"]
            common += [f"-fsanitize={sanitize}"] if sanitize else []
            run(CONFIG["cc"], *common, path, "-o", output, *flags, *CUDA_INCLUDES, "-ldl")
            self.built[key] = output
        return self.built[key]

    def real(self, source, release, *flags, link=True, **options):
        """Against a real cuDNN's headers and, with `link`, its library."""
        linking = [release.library, f"-Wl,-rpath,{release.lib}"] if link else []
        return self.compile(source, f"-I{release.include}", *flags, *linking, **options)

    def simulated(self, source, *flags, lib=SIM_LIB, release=None, **options):
        """Linked to the simulated device, so that it runs with no launcher."""
        if not RELEASES:
            pytest.skip("the simulated device is built only where CMake finds cuDNN's headers")
        release = release or RELEASES[0]
        patterns = ("libcudnn.so.*", "libcudart.so.*", "libcuda.so.*")
        doubles = [next(lib.glob(pattern)) for pattern in patterns]
        includes = [f"-I{release.include}", f"-I{ROOT}/tests/sim/include"]
        path = f"-Wl,--disable-new-dtags,-rpath,{lib}"
        return self.compile(source, *includes, *flags, *doubles, path, **options)
