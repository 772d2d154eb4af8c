"""Prints the nanoseconds of CPU time, over all threads, of each training step of two models.

After each comes a step that makes no cuDNN call, to show how fast the machine is just then.
"""

import time

import torch
import torchvision

STEPS = 300


def stepper(model, loss):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

    def step():
        before = time.process_time_ns()
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        return time.process_time_ns() - before

    return step


def measure(name, step):
    times, references = zip(*((step(), reference_step()) for _ in range(STEPS)))
    print(name, *times)
    print(f"{name}_reference", *references)


norms = torch.nn.Sequential(*(torch.nn.LayerNorm(64) for _ in range(20))).cuda()
rows = torch.zeros(8, 64).cuda()
reference_step = stepper(norms, lambda: norms(rows).sum())

lstm = torch.nn.LSTM(128, 256, num_layers=2).cuda()
sequences = torch.zeros(35, 20, 128).cuda()
measure("LSTM", stepper(lstm, lambda: lstm(sequences)[0].sum()))

resnet = torchvision.models.resnet18().cuda()
images = torch.zeros(2, 3, 224, 224).cuda()
measure("ResNet-18", stepper(resnet, lambda: resnet(images).sum()))
