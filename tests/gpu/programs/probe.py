"""Prints what the machine has: a GPU, PyTorch and cuDNN, or why not."""

import ctypes
import json
import re


def find_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        return {"no_gpu": str(error)}
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    return {"no_gpu": f"the driver answers {status}"} if status else {"gpu": name.value.decode()}


def try_torch():
    try:
        import torch

        usable = torch.cuda.is_available() and torch.backends.cudnn.version()
    except (ImportError, OSError, RuntimeError) as error:
        return {"no_torch": str(error)}
    return {} if usable else {"no_torch": "it lacks CUDA or cuDNN"}


def find_cudnn():
    """The one that PyTorch has loaded, or else the name by which the system finds one."""
    with open("/proc/self/maps") as maps:
        loaded = re.search(r" (/.*/libcudnn(-\w+)?\.so[.0-9]*)$", maps.read(), re.MULTILINE)
    if loaded:
        return {"cudnn": loaded[1]}
    for name in ("libcudnn.so.9", "libcudnn.so.8", "libcudnn.so.7"):
        try:
            ctypes.CDLL(name)
        except OSError:
            continue
        return {"cudnn": name}
    return {}


found = find_gpu()
if "gpu" in found:
    found.update(try_torch())
    found.update(find_cudnn())
print(json.dumps(found))
