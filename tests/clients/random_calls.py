"""Makes seeded, random descriptor calls on real cuDNN, beside a model of what they amount to.

    random_calls.py LIBRARY SEED

Prints, as JSON, what the trace should say of each convolution: its x, w, pad and groups, or null.
"""

import ctypes
import json
import random
import sys

cudnn = ctypes.CDLL(sys.argv[1])
dice = random.Random(int(sys.argv[2]))
live = {"Tensor": {}, "Filter": {}, "Convolution": {}}  # address: its state, or None if unknown
groups = {}
expected = []
one = ctypes.byref(ctypes.c_float(1))


def ints(values):
    return (ctypes.c_int * len(values))(*values)


def create(kind):
    made = ctypes.c_void_p()
    assert getattr(cudnn, f"cudnnCreate{kind}Descriptor")(ctypes.byref(made)) == 0
    live[kind][made.value] = None
    groups[made.value] = 1


def set_it(kind, address):
    key = ctypes.c_void_p(address)
    values = [dice.randint(1, 9) for _ in range(2 if kind == "Convolution" else 4)]
    if dice.random() < 0.15:
        values[-1] = -1
    if kind == "Tensor":
        status = cudnn.cudnnSetTensorNdDescriptorEx(key, 0, 0, 4, ints(values))
    elif kind == "Filter":
        status = cudnn.cudnnSetFilter4dDescriptor(key, 0, 0, *values)
    else:
        status = cudnn.cudnnSetConvolution2dDescriptor(key, *values, 1, 1, 1, 1, 1, 0)
    live[kind][address] = None if status else values


def convolve():
    x, w, conv = (dice.choice(list(live[kind])) for kind in live)
    state = [live["Tensor"][x], live["Filter"][w], live["Convolution"][conv], groups[conv]]
    expected.append(None if None in state else state)
    x, w, conv = map(ctypes.c_void_p, (x, w, conv))
    size = ctypes.c_size_t(0)
    cudnn.cudnnConvolutionForward(None, one, x, None, w, None, conv, 0, None, size, one, x, None)


for _ in range(12000):
    kind, luck = dice.choice(list(live)), dice.random()
    if not live[kind] or luck < 0.15:
        create(kind)
        continue
    address = dice.choice(list(live[kind]))
    if luck < 0.25:
        assert getattr(cudnn, f"cudnnDestroy{kind}Descriptor")(ctypes.c_void_p(address)) == 0
        del live[kind][address]
    elif luck < 0.3 and kind == "Convolution":
        groups[address] = dice.randint(1, 4)
        assert cudnn.cudnnSetConvolutionGroupCount(ctypes.c_void_p(address), groups[address]) == 0
    elif luck < 0.85:
        set_it(kind, address)
    elif all(live.values()):
        convolve()
print(json.dumps(expected))
