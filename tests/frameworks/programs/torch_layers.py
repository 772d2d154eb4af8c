"""Trains an LSTM, a GRU and two convolutions for two steps, on any PyTorch from 1.6."""

import argparse

import torch
from torch import nn

STEPS = 2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--benchmark", action="store_true")
torch.backends.cudnn.benchmark = parser.parse_args().benchmark

layers = [
    (nn.LSTM(40, 96, num_layers=2), (50, 8, 40)),
    (nn.GRU(24, 256, bidirectional=True), (12, 4, 24)),
    (nn.Sequential(nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16)), (4, 3, 32, 32)),
    (nn.Conv2d(16, 32, 5, stride=2, padding=2, groups=2), (4, 16, 32, 32)),
]

for layer, shape in layers:
    layer.cuda()
    for _ in range(STEPS):
        output = layer(torch.randn(shape).cuda().requires_grad_())
        if isinstance(layer, nn.RNNBase):
            output = output[0]
        output.sum().backward()

print("finished")
