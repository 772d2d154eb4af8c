"""Trains a small LSTM classifier on packed sequences of unequal lengths."""

import argparse

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

FEATURES = 40
HIDDEN = 96
LAYERS = 2
CLASSES = 10
LENGTHS = [2000, 1900, 1750, 1600, 1500, 1400, 1300, 1200]


def random_batch() -> PackedSequence:
    padded = torch.randn(max(LENGTHS), len(LENGTHS), FEATURES)
    return pack_padded_sequence(padded, torch.tensor(LENGTHS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5)
    steps = parser.parse_args().steps

    torch.manual_seed(0)
    lstm = nn.LSTM(FEATURES, HIDDEN, LAYERS).cuda()
    head = nn.Linear(HIDDEN, CLASSES).cuda()
    optimizer = torch.optim.Adam([*lstm.parameters(), *head.parameters()])

    for _ in range(steps):
        labels = torch.randint(CLASSES, (len(LENGTHS),)).cuda()
        _, (final_states, _) = lstm(random_batch().cuda())
        loss = nn.functional.cross_entropy(head(final_states[-1]), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    print(f"Trained an LSTM for {steps} steps on {torch.cuda.get_device_name()}")


if __name__ == "__main__":
    main()
