"""Prints the status with which a real cuDNN 8 or 9 answers each RNN descriptor on standard input.

Each is a list of cudnnSetRNNDescriptor_v8's arguments, from the algorithm to the number of layers.
"""

import ctypes
import json
import sys

cudnn = ctypes.CDLL(sys.argv[1])
cudnn.cudnnGetErrorString.restype = ctypes.c_char_p
descriptor = ctypes.c_void_p()
if cudnn.cudnnCreateRNNDescriptor(ctypes.byref(descriptor)):
    sys.exit("cannot create a descriptor")
statuses = [
    cudnn.cudnnSetRNNDescriptor_v8(descriptor, *row, None, 0) for row in json.load(sys.stdin)
]
print(json.dumps([cudnn.cudnnGetErrorString(status).decode() for status in statuses]))
