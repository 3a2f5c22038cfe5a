"""Time the rule learner's epochs in PyTorch on one core, with the rows scaled and the batches cut beforehand."""

import json
import math
import sys

import torch
from torch import Tensor, nn

import lab

SETTINGS = json.loads((lab.DIR / "settings.json").read_text())


class Hybrid(nn.Module):
    """The network, the soft rules and their mix. It is spared missing values and input noise."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        width = inputs
        for hidden in SETTINGS["hidden"]:
            layers += [nn.Linear(width, hidden), nn.ReLU(inplace=True), nn.BatchNorm1d(hidden)]
            width = hidden
        self.network = nn.Sequential(*layers, nn.Linear(width, 1))
        bands = 2 * SETTINGS["cuts"]
        self.signs = torch.tensor([-1.0, 1.0]).repeat(bands // 2).unsqueeze(1)
        self.cuts = nn.Parameter(torch.randn(bands, inputs))
        self.weights = nn.Parameter(torch.randn(bands * inputs, SETTINGS["rules"]) - math.log(bands * inputs))
        self.confidences = nn.Parameter(torch.zeros(SETTINGS["rules"]))
        self.mix = nn.Parameter(torch.zeros(()))

    def loss(self, x: Tensor, y: Tensor, weight: Tensor, temperature: float) -> Tensor:
        network = self.network(x).squeeze(1).sigmoid()
        weights = self.weights.sigmoid()
        gains = self.signs / temperature
        unmet = torch.addcmul(-gains * self.cuts, gains, x.unsqueeze(1)).sigmoid_().flatten(1)
        fires = (unmet @ (weights / -temperature)).exp()
        rules = 1 - (1 - self.confidences.sigmoid() * fires).prod(1)
        mixed = torch.lerp(rules, network, self.mix.sigmoid()).clamp(1e-7, 1 - 1e-7)
        fixed = network.detach()
        sure = (fixed - 0.5).abs() >= SETTINGS["consistency_margin"]
        total: Tensor = (
            nn.functional.binary_cross_entropy(mixed, y, weight)
            + SETTINGS["lambda_consistency"] * (sure * (rules - fixed).square()).mean()
            + SETTINGS["lambda_sparsity"] * weights.mean()
            + SETTINGS["lambda_confidence"] * self.confidences.abs().mean()
        )
        return total


def main(seconds: float) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    labels = torch.from_numpy(lab.labels("labels.i32")).float()
    rows = torch.from_numpy(lab.matrix("rows.f32", len(labels)))
    rows = (rows - rows.mean(0)) / rows.std(0)
    weights = (1 / labels.mean() - 1) ** (SETTINGS["class_balance"] * labels)
    batches = list(zip(*(part.split(SETTINGS["batch_size"]) for part in (rows, labels, weights)), strict=True))
    model = Hybrid(rows.shape[1])
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)

    def epoch() -> None:
        for x, y, weight in batches:
            optimiser.zero_grad()
            torch.autograd.backward(model.loss(x, y, weight, SETTINGS["temperature_start"]))
            if SETTINGS["clip_norm"]:
                nn.utils.clip_grad_norm_(model.parameters(), SETTINGS["clip_norm"], foreach=True)
            optimiser.step()

    print(json.dumps({"epoch": lab.fastest(epoch, 1, seconds)}))


if __name__ == "__main__":
    main(float(sys.argv[1]))
