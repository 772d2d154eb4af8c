"""Prints the least nanoseconds of CPU time, over all threads, that a training step takes."""

import time

import torch
import torchvision

STEPS = 300


def least_step(model, loss):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    times = []
    for _ in range(STEPS):
        before = time.process_time_ns()
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        times.append(time.process_time_ns() - before)
    return min(times)


lstm = torch.nn.LSTM(128, 256, num_layers=2).cuda()
sequences = torch.zeros(35, 20, 128).cuda()
print("LSTM", least_step(lstm, lambda: lstm(sequences)[0].sum()))

resnet = torchvision.models.resnet18().cuda()
images = torch.zeros(2, 3, 224, 224).cuda()
print("ResNet-18", least_step(resnet, lambda: resnet(images).sum()))
