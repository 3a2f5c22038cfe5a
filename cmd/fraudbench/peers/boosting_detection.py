"""Train LightGBM and CatBoost on fraudd's split, with their defaults and tuned on the validation rows."""

import json

import numpy as np
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, early_stopping
from sklearn.metrics import average_precision_score, log_loss

import lab


def main() -> None:
    y = {part: lab.labels(f"{part}.i32") for part in ("train", "validation", "test")}
    x = {part: lab.matrix(f"{part}.f32", len(labels)) for part, labels in y.items()}
    train, validation = (x["train"], y["train"]), (x["validation"], y["validation"])

    def lightgbm(leaves: int) -> LGBMClassifier:
        model = LGBMClassifier(
            n_estimators=2000,
            learning_rate=0.03,
            num_leaves=leaves,
            subsample=0.8,
            subsample_freq=1,
            colsample_bytree=0.8,
            reg_lambda=1,
            verbose=-1,
        )
        return model.fit(*train, eval_set=[validation], callbacks=[early_stopping(100, verbose=False)])

    def catboost(depth: int) -> CatBoostClassifier:
        model = CatBoostClassifier(depth=depth, early_stopping_rounds=100, verbose=False, allow_writing_files=False)
        return model.fit(*train, eval_set=validation)

    candidates = {
        "lightgbm_default": [LGBMClassifier(verbose=-1).fit(*train)],
        "lightgbm_tuned": [lightgbm(15), lightgbm(31)],
        "catboost_default": [CatBoostClassifier(verbose=False, allow_writing_files=False).fit(*train)],
        "catboost_tuned": [catboost(4), catboost(6)],
    }
    figures = {}
    for name, models in candidates.items():
        best = min(models, key=lambda model: log_loss(y["validation"], model.predict_proba(x["validation"])))
        figures[name] = float(average_precision_score(y["test"], np.asarray(best.predict_proba(x["test"]))[:, 1]))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
