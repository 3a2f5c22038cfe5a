"""Score cards.csv from the model file alone, as docs/models.md describes it, and check scores.csv."""

import csv
import json
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

tensors = load_file("m/kestrel.safetensors")
with safe_open("m/kestrel.safetensors", "numpy") as file:
    metadata = file.metadata()
assert (metadata["format_version"], metadata["plugin"]) == ("1", "kestrel")

rows = list(csv.DictReader(Path("cards.csv").read_text().splitlines()))
columns = []
for each in json.loads(metadata["inputs"]):
    values = np.array([row[each["name"]] for row in rows])
    columns += [values == word for word in each["vocabulary"]] if "vocabulary" in each else [values.astype(float)]

z = (np.column_stack(columns) - tensors["input.center"]) * tensors["input.scale"]
x = z / (1 + np.abs(z) / 4)
for layer in ("dense1", "dense2"):
    x = np.maximum(x @ tensors[f"{layer}.weight"] + tensors[f"{layer}.bias"], 0)
logits = x @ tensors["dense3.weight"] + tensors["dense3.bias"]
(platt,) = json.loads(metadata["calibration"])
score = 1 / (1 + np.exp(-platt["slope"] * np.clip(logits[:, 1] - logits[:, 0], -20, 20) - platt["intercept"]))

ours = [float(row["score"]) for row in csv.DictReader(Path("scores.csv").read_text().splitlines())]
np.testing.assert_allclose(ours, score, rtol=1e-3)
