"""Time the steps of fraudd's GAN in PyTorch on one core, each compiled whole, with all chance drawn beforehand."""

import json
import sys
from itertools import pairwise

import torch
from torch import Tensor
from torch.func import vjp
from torch.nn.functional import linear

import lab

STEPS = 20

Layers = list[tuple[Tensor, Tensor]]


def network(widths: list[int]) -> Layers:
    return [(torch.randn(outputs, inputs) / inputs**0.5, torch.zeros(outputs)) for inputs, outputs in pairwise(widths)]


def forward(layers: Layers, x: Tensor) -> Tensor:
    for layer in layers[:-1]:
        x = linear(x, *layer).relu()
    return linear(x, *layers[-1])


def flat(layers: Layers) -> list[Tensor]:
    return [tensor for layer in layers for tensor in layer]


def main(seconds: float, n: int, width: int, hidden: list[int]) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    generator, discriminator = network([width, *hidden, width]), network([width, *hidden, 1])
    weights = flat(generator + discriminator)
    means, squares = [torch.zeros_like(w) for w in weights], [torch.zeros_like(w) for w in weights]
    averages = [w.clone() for w in flat(generator)]
    target, gap = torch.eye(width), torch.zeros(width, width)
    signs = torch.cat([-torch.ones(n, 1), torch.ones(n, 1)])

    # Schedules and Adam's bias correction are left out, and so are the losses' values.
    @torch.compile(fullgraph=True, options={"cpp_wrapper": True})
    def step(real: Tensor, z: Tensor, blur: Tensor) -> None:
        made, through_generator = vjp(lambda g: forward(g, z), generator)
        logits, through_discriminator = vjp(lambda d, y: forward(d, torch.cat([real, y]) + blur), discriminator, made)
        judged, slopes = through_discriminator(signs * torch.sigmoid(signs * logits) / n)
        leverage = -torch.exp(-logits[n:].clamp(min=-30))
        (forged,) = through_generator(leverage * slopes + 2 / (n * width) * (made @ gap))
        for w, grad, mean, square in zip(weights, flat(forged + judged), means, squares, strict=True):
            mean.lerp_(grad, 0.5)
            square.lerp_(grad * grad, 0.01)
            w.sub_(0.002 * mean / (square.sqrt() + 1e-8))
        gap.lerp_(made.T @ made / n - target, 0.1)
        for average, w in zip(averages, flat(generator), strict=True):
            average.lerp_(w, 0.01)

    deals = [(torch.randn(n, width), torch.randn(n, width), torch.randn(2 * n, width)) for _ in range(STEPS)]

    def steps() -> None:
        for deal in deals:
            step(*deal)

    steps()  # compiles
    print(json.dumps({"step": lab.fastest(steps, STEPS, seconds)}))


if __name__ == "__main__":
    batch_size, width, *hidden = map(int, sys.argv[2:])
    main(float(sys.argv[1]), batch_size, width, hidden)
