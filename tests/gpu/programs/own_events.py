"""Times convolutions with CUDA events of its own, through the cuDNN library that it is given."""

import json
import statistics
import sys
from ctypes import CDLL, byref, c_float, c_int, c_size_t, c_void_p

# N, C, H, W: from about a tenth of a millisecond to a few.
SHAPES = [[8, 64, 56, 56], [32, 64, 56, 56], [32, 256, 56, 56]]
CALLS = 30
FLOAT = NCHW = IMPLICIT_GEMM = 0
CROSS_CORRELATION = 1

driver = CDLL("libcuda.so.1")
cudnn = CDLL(sys.argv[1])


def call(function, *arguments):
    status = function(*arguments)
    if status:
        sys.exit(f"{function.__name__} returned {status}")


def create(function, *arguments):
    created = c_void_p()
    call(function, byref(created), *arguments)
    return created


def zeros(floats):
    address = create(driver.cuMemAlloc_v2, c_size_t(4 * floats))
    call(driver.cuMemsetD8_v2, address, 0, c_size_t(4 * floats))
    return address


def elapsed_ns(start, stop):
    ms = c_float()
    call(driver.cuEventElapsedTime, byref(ms), start, stop)
    return ms.value * 1e6


def time_shape(handle, stream, n, c, h, w):
    """With 3x3 filters, a padding of 1 and as many filters as channels, y is shaped as x is."""
    tensor = create(cudnn.cudnnCreateTensorDescriptor)
    call(cudnn.cudnnSetTensor4dDescriptor, tensor, NCHW, FLOAT, n, c, h, w)
    kernel = create(cudnn.cudnnCreateFilterDescriptor)
    call(cudnn.cudnnSetFilter4dDescriptor, kernel, FLOAT, NCHW, c, c, 3, 3)
    conv = create(cudnn.cudnnCreateConvolutionDescriptor)
    call(cudnn.cudnnSetConvolution2dDescriptor, conv, *[1] * 6, CROSS_CORRELATION, FLOAT)
    size = c_size_t()
    query = cudnn.cudnnGetConvolutionForwardWorkspaceSize
    call(query, handle, tensor, kernel, conv, tensor, IMPLICIT_GEMM, byref(size))
    inputs = [byref(c_float(1)), tensor, zeros(n * c * h * w), kernel, zeros(c * c * 9)]
    method = [conv, IMPLICIT_GEMM, zeros(size.value // 4 + 1), size]
    output = [byref(c_float(0)), tensor, zeros(n * c * h * w)]

    pairs = [[create(driver.cuEventCreate, 0) for _ in range(2)] for _ in range(CALLS)]
    # Nothing waits in between, so the host runs ahead and the intervals hold no launch gaps.
    for start, stop in pairs:
        call(driver.cuEventRecord, start, stream)
        call(cudnn.cudnnConvolutionForward, handle, *inputs, *method, *output)
        call(driver.cuEventRecord, stop, stream)
    call(driver.cuStreamSynchronize, stream)
    return statistics.median(elapsed_ns(*pair) for pair in pairs[1:])


def main():
    device = c_int()
    call(driver.cuInit, 0)
    call(driver.cuDeviceGet, byref(device), 0)
    call(driver.cuCtxSetCurrent, create(driver.cuDevicePrimaryCtxRetain, device))
    stream, handle = create(driver.cuStreamCreate, 0), create(cudnn.cudnnCreate)
    call(cudnn.cudnnSetStream, handle, stream)
    times = [{"x": x, "count": CALLS, "median_ns": time_shape(handle, stream, *x)} for x in SHAPES]
    call(cudnn.cudnnDestroy, handle)
    print(json.dumps(times))


main()
