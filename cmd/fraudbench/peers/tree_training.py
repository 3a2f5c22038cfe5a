"""Time XGBoost's histogram trainer on one core, from the matrix to the model."""

import json
import sys

import xgboost

import lab


def main(settings: dict[str, float], seconds: float) -> None:
    labels = lab.labels("labels.i32")
    rows = lab.matrix("rows.f32", len(labels))
    parameters = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "nthread": 1,
        "max_depth": settings["depth"],
        "learning_rate": settings["learning_rate"],
        "reg_lambda": settings["l2"],
        "subsample": settings["row_share"],
        "colsample_bytree": settings["column_share"],
    }

    def train() -> None:
        xgboost.train(parameters, xgboost.QuantileDMatrix(rows, labels, nthread=1), int(settings["trees"]))

    print(json.dumps({"training": lab.fastest(train, 1, seconds)}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), float(sys.argv[2]))
