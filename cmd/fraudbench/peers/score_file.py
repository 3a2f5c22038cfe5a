"""Score a CSV file on all cores, with Polars or pyarrow around ONNX Runtime."""

import sys

import numpy as np

from lab import Floats
from network import Network

network = Network("ulb")
session = network.session(scaling=True, threads=0)


def scores(rows: Floats) -> Floats:
    chunk = 4096  # small enough to stay in cache
    return np.concatenate(
        [session.run(["p"], {"x": rows[at : at + chunk]})[0][:, -1] for at in range(0, len(rows), chunk)]
    )


def with_polars(path: str) -> None:
    import polars as pl

    table = pl.read_csv(path, columns=network.inputs, schema_overrides=dict.fromkeys(network.inputs, pl.Float32))
    score = pl.col("score")
    decision = (
        pl.when(score >= network.thresholds["fraudulent"])
        .then(pl.lit("fraudulent"))
        .when(score >= network.thresholds["review"])
        .then(pl.lit("review"))
        .otherwise(pl.lit("legitimate"))
    )
    result = pl.DataFrame({"score": scores(table.select(network.inputs).to_numpy(order="c"))})
    result.with_columns(decision=decision).write_csv(sys.stdout.buffer)


def with_pyarrow(path: str) -> None:
    import pyarrow as pa
    from pyarrow import csv

    types = dict.fromkeys(network.inputs, pa.float32())
    table = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=types, include_columns=network.inputs))
    score = np.concatenate([scores(batch.to_tensor(null_to_nan=True).to_numpy()) for batch in table.to_batches()])
    level = np.digitize(score, [network.thresholds["review"], network.thresholds["fraudulent"]])
    decision = pa.array(["legitimate", "review", "fraudulent"]).take(level)
    csv.write_csv(pa.table({"score": score, "decision": decision}), sys.stdout.buffer)


if __name__ == "__main__":
    {"Polars": with_polars, "pyarrow": with_pyarrow}[sys.argv[1]](sys.argv[2])
