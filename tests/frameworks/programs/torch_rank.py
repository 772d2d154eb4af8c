"""One rank's share of a job under torchrun: the same convolution, and one of its own."""

import os

import torch

rank = int(os.environ["RANK"])
layer = torch.nn.Conv2d(8, 8, 3).cuda()
with torch.no_grad():
    for batch in [4] * 40 + [10 + rank]:
        layer(torch.empty(batch, 8, 16, 16, device="cuda"))
torch.cuda.synchronize()
