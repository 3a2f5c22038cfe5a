"""Run the rules that fraudd printed, from their text alone, on the test rows of the CSV file."""

import json
import sys

import numpy as np
import polars as pl

import lab


def main(path: str, label: str, legit_weight: float) -> None:
    rows = pl.read_csv(path, infer_schema_length=None)[lab.labels("test_rows.i32")]
    flagged = np.zeros(len(rows), dtype=bool)
    for rule in json.loads((lab.DIR / "rules.json").read_text())["rules"]:
        flagged |= rows.select(pl.sql_expr(rule["when"].replace("&&", "AND"))).to_series().to_numpy()
    fraud = rows[label].to_numpy() == 1
    caught, alarms = (flagged & fraud).sum(), legit_weight * (flagged & ~fraud).sum()
    print(json.dumps({"f1": 2 * caught / (caught + alarms + fraud.sum()), "coverage": caught / fraud.sum()}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
