"""Runs an LSTM and a convolution, forward and backward, on JAX's CUDA backend."""

import jax
import numpy as np
from jax._src import hardware_utils
from jax.experimental import rnn

STEPS = 2
INPUT, HIDDEN, LAYERS, BATCH, SEQ = 40, 96, 2, 8, 50

# JAX looks for /dev/nvidia0 before it asks the driver.
hardware_utils.has_visible_nvidia_gpu = lambda: True
assert jax.default_backend() == "gpu"


def lstm_loss(x, weights, lengths):
    state = np.zeros((LAYERS, BATCH, HIDDEN), np.float32)
    y, _, _ = rnn.lstm(x, state, state, weights, lengths, INPUT, HIDDEN, LAYERS, 0.0, False)
    return y.sum()


def convolution_loss(x, weights):
    return jax.lax.conv(x, weights, (1, 1), "SAME").sum()


def train(loss, *arguments):
    step = jax.jit(jax.value_and_grad(loss, argnums=(0, 1)))
    for _ in range(STEPS):
        jax.block_until_ready(step(*arguments))


train(convolution_loss, np.ones((4, 3, 32, 32), np.float32), np.ones((16, 3, 3, 3), np.float32))
# The lengths are an argument because a constant would be made by a kernel, and none runs here.
train(
    lstm_loss,
    np.ones((BATCH, SEQ, INPUT), np.float32),
    np.ones(rnn.get_num_params_in_lstm(INPUT, HIDDEN, LAYERS, False), np.float32),
    np.full(BATCH, SEQ, np.int32),
)
print("finished")
