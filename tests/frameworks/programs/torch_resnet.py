"""Trains torchvision's ResNet-18 with forked data-loader workers.

Prints, as JSON, the convolutions of one step as PyTorch's own module hooks see them.
"""

import argparse
import json

import torch
import torchvision

BATCH = 2
STEPS = 2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--benchmark", action="store_true")
torch.backends.cudnn.benchmark = parser.parse_args().benchmark

convolutions = []


def note_convolution(module, inputs):
    convolutions.append(
        {
            "x": list(inputs[0].shape),
            "w": list(module.weight.shape),
            "pad": list(module.padding),
            "stride": list(module.stride),
            "needs_input_gradient": inputs[0].requires_grad,
        }
    )


# The model goes to the GPU first, so that the workers are forked from a process that uses it.
model = torchvision.models.resnet18().cuda()
for module in model.modules():
    if isinstance(module, torch.nn.Conv2d):
        module.register_forward_pre_hook(note_convolution)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
pictures = torchvision.datasets.FakeData(BATCH * STEPS, transform=torchvision.transforms.ToTensor())
loader = torch.utils.data.DataLoader(pictures, BATCH, num_workers=2, multiprocessing_context="fork")

for images, labels in loader:
    convolutions.clear()
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(model(images.cuda()), labels.cuda()).backward()
    optimizer.step()

print(json.dumps({"steps": STEPS, "convolutions": convolutions}))
