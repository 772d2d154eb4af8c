"""Calls every operation and selection of a real cuDNN with a null handle, so that each is refused.

    every_operation.py LIBRARY API_DESCRIPTION ANNOTATIONS

Each descriptor has another batch size, so that a reader which takes the wrong one is found out.
"""

import ctypes as c
import itertools
import json
import re
import sys
from pathlib import Path

# cuDNN itself crashes in these without a handle, or they take none.
LEFT_OUT = re.compile("Backend|Causal|Gnn|CTCLoss|FusedOpsExecute|Reorder|_v7$|^cudnnCreate$")

cudnn = c.CDLL(sys.argv[1])
functions = json.loads(Path(sys.argv[2]).read_text())["functions"]
batches = itertools.count(10)
# The old RNN setter wants a handle, and reads from it only a compute capability.
blank = c.create_string_buffer(b"\1" * 65536)


def ints(*values):
    return (c.c_int * len(values))(*values)


def descriptor(kind):
    new, batch = c.c_void_p(), next(batches)
    getattr(cudnn, f"cudnnCreate{kind}Descriptor")(c.byref(new))
    if kind in ("Tensor", "Filter"):
        getattr(cudnn, f"cudnnSet{kind}4dDescriptor")(new, 1, 1, batch, 2, 3, 4)
    elif kind == "Convolution":
        cudnn.cudnnSetConvolution2dDescriptor(new, 1, 0, 2, 1, 1, 3, 0, 1)
    elif kind == "Pooling":
        cudnn.cudnnSetPooling2dDescriptor(new, 1, 0, 3, 2, 1, 0, 2, 1)
    elif kind == "Activation":
        cudnn.cudnnSetActivationDescriptor(new, 2, 0, c.c_double(0))
    elif kind == "SeqData":
        axes = ints(0, 1, 2, 3)
        cudnn.cudnnSetSeqDataDescriptor(new, 0, 4, ints(2, 1, 1, batch), axes, 1, ints(2), None)
    elif kind == "RNNData":
        cudnn.cudnnSetRNNDataDescriptor(new, 0, 1, batch, 3, 40, ints(batch, 7, 2), None)
    elif kind == "RNN" and "cudnnSetRNNDescriptor_v6" in functions:
        cudnn.cudnnSetRNNDescriptor_v6(blank, new, batch, 3, None, 0, 1, 3, 0, 0)
    elif kind == "RNN":
        cudnn.cudnnSetRNNDescriptor_v8(new, 0, 2, 1, 0, 0, 0, 0, 0, 40, batch, 8, 2, None, 0)
    return new


def argument(name, declared):
    kind = re.fullmatch(r"cudnn(\w+)Descriptor_t", declared)
    if kind and f"cudnnCreate{kind[1]}Descriptor" in functions:
        return descriptor(kind[1])
    if "TensorDescriptor_t *" in declared:
        step = descriptor("Tensor")
        cudnn.cudnnSetTensorNdDescriptor(step, 0, 3, ints(next(batches), 6, 1), ints(6, 1, 1))
        return (c.c_void_p * 2)(step, step)
    if name.startswith(("alpha", "beta")):
        return (c.c_double * 1)(1)
    if declared in ("float", "double"):
        return getattr(c, f"c_{declared}")(0.5)
    if declared == "size_t":
        return c.c_size_t(next(batches))
    if declared == "int":
        return 2
    return 1 if re.search("(Mode|Algo|Algorithm|Ops)_t$", declared) else None


def described():
    """The functions whose problem the shim records."""
    blocks = re.findall(r"((?:^cudnn.*\n)+)((?:^ .*\n)+)", Path(sys.argv[3]).read_text(), re.M)
    return [name for names, rules in blocks if "describe" in rules for name in names.split()]


for function in described():
    if function in functions and hasattr(cudnn, function) and not LEFT_OUT.search(function):
        parameters = functions[function]["parameters"]
        getattr(cudnn, function)(*itertools.starmap(argument, parameters.items()))
