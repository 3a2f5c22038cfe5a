"""Time the steps of a plain GAN in PyTorch on one core, with the real batches drawn beforehand."""

import json
import sys

import torch
from torch import nn
from torch.nn.functional import softplus

import lab

STEPS = 20


def network(widths: list[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for i in range(len(widths) - 1):
        layers += [nn.Linear(widths[i], widths[i + 1]), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def main(seconds: float, batch_size: int, width: int, hidden: list[int]) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    generator, discriminator = network([width, *hidden, width]), network([width, *hidden, 1])
    forger = torch.optim.Adam(generator.parameters(), 2e-4, (0.5, 0.99), fused=True)
    judge = torch.optim.Adam(discriminator.parameters(), 2e-4, (0.5, 0.99), fused=True)
    batches = [torch.randn(batch_size, width) for _ in range(STEPS)]
    signs = torch.cat([-torch.ones(batch_size, 1), torch.ones(batch_size, 1)])

    def steps() -> None:
        for real in batches:
            made = generator(torch.randn(batch_size, width))
            judge.zero_grad()
            torch.autograd.backward(softplus(signs * discriminator(torch.cat([real, made.detach()]))).mean())
            judge.step()
            forger.zero_grad()
            torch.autograd.backward(softplus(-discriminator(made)).mean(), inputs=list(generator.parameters()))
            forger.step()

    print(json.dumps({"step": lab.fastest(steps, STEPS, seconds)}))


if __name__ == "__main__":
    batch_size, width, *hidden = map(int, sys.argv[2:])
    main(float(sys.argv[1]), batch_size, width, hidden)
