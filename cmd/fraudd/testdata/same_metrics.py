"""Check eval.json against scikit-learn's figures for the scores in MODE.csv."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from sklearn import metrics


def column(path, name):
    return np.array([row[name] for row in csv.DictReader(Path(path).read_text().splitlines())])


def same(what, ours, theirs):
    assert abs(ours - theirs) < 1e-9, f"{what}: fraudd has {ours}, scikit-learn {theirs}"


report = json.loads(Path("eval.json").read_text())
y = column(sys.argv[1], "is_fraud") == "1"
weights = {"sample_weight": np.where(y, 1, float(sys.argv[2]))}
score = column("standard.csv", "score").astype(np.float32)
same("PR-AUC", report["pr_auc"], metrics.average_precision_score(y, score, **weights))
same("ROC-AUC", report["roc_auc"], metrics.roc_auc_score(y, score, **weights))
same("always legitimate", report["always_legitimate_accuracy"], metrics.accuracy_score(y, np.zeros_like(y), **weights))
assert len(report["modes"]) == 3
for mode in report["modes"]:
    stopped = column(mode["mode"] + ".csv", "decision") == "fraudulent"
    for name in ("recall", "precision", "f1", "accuracy"):
        same(f"{mode['mode']} {name}", mode[name], getattr(metrics, name + "_score")(y, stopped, **weights))
