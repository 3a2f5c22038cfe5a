"""Train small models with XGBoost and LightGBM, and leave each beside its rows and the library's own scores.

With a second argument, the rows are those of that CSV file, whose label is Class.
"""

import json
import pickle
import sys
import warnings
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb

OUT = Path(sys.argv[1])
RANDOM = np.random.default_rng(1)
warnings.simplefilter("ignore")


def made_up(n=3000):
    x = pd.DataFrame(
        {
            "amount": RANDOM.integers(0, 3000, n) / 100,
            "risk": RANDOM.normal(size=n),
            "sparse": RANDOM.normal(size=n) * (RANDOM.random(n) < 0.5),
            "count": RANDOM.integers(-3, 4, n).astype(float),
        }
    )
    odds = np.sin(3 * x["amount"]) + x["risk"] * x["sparse"] + (x["sparse"] == 0) + x["count"] / 2
    return x, (odds + RANDOM.normal(size=n) > 1).astype(int)


def real(path):
    x = pd.read_csv(path, float_precision="round_trip").sample(4000, random_state=1).reset_index(drop=True)
    return x.drop(columns="Class"), x["Class"]


def with_gaps(x):
    return x.mask(RANDOM.random(x.shape) < 0.1)


def keep(name, rows, scores):
    """Write each column as text, as a user would send it."""
    rows = pd.DataFrame(rows).astype(object)
    columns = {str(c): ["" if pd.isna(v) else str(v) for v in rows[c]] for c in rows}
    (OUT / f"{name}.case").write_text(json.dumps({"columns": columns, "scores": np.asarray(scores, float).tolist()}))


def save_xgboost(name, model):
    model.save_model(OUT / "model.json")
    (OUT / "model.json").rename(OUT / name)


def xgboost_case(name, train, y, rows, **settings):
    model = xgb.XGBClassifier(**{"n_estimators": 30, "n_jobs": 1, "enable_categorical": True} | settings)
    model.fit(train[::2], y[::2], eval_set=[(train[1::2], y[1::2])], verbose=False)
    save_xgboost(name, model)
    unnamed = isinstance(rows, np.ndarray)
    keep(name, pd.DataFrame(rows).add_prefix("f") if unnamed else rows, model.predict_proba(rows)[:, 1])
    return model


def lightgbm_case(name, train, y, rows, categorical="auto", **settings):
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "num_iterations": 30} | settings
    data = lgb.Dataset(train[::2], y[::2], categorical_feature=categorical)
    model = lgb.train(settings, data, valid_sets=[data.create_valid(train[1::2], y[1::2])])
    model.save_model(OUT / name)
    unnamed = isinstance(rows, np.ndarray)
    keep(name, pd.DataFrame(rows).add_prefix("Column_") if unnamed else rows, model.predict(rows, num_threads=1))


def numbers(x, y):
    gappy = with_gaps(x)
    for case in xgboost_case, lightgbm_case:
        library = case.__name__.removesuffix("_case")
        case(f"{library} float64", x, y, x)
        case(f"{library} float32", x.astype("f4"), y, x.astype("f4"))
        case(f"{library} unnamed", x.to_numpy(), y, x.to_numpy())
        case(f"{library} gaps", gappy, y, gappy)
        case(f"{library} gaps that training lacked", x, y, gappy)

    xgboost_case("xgboost 500 trees", gappy, y, gappy, n_estimators=500, max_depth=4)
    xgboost_case("xgboost lopsided", gappy, y, gappy, grow_policy="lossguide", max_depth=0, min_child_weight=0)
    xgboost_case("xgboost pruned", gappy, y, gappy, tree_method="exact", gamma=3, enable_categorical=False)
    xgboost_case("xgboost base score", x, y, x, base_score=0.02, objective="reg:logistic")
    xgboost_case("xgboost dart", x, y, x, booster="dart", rate_drop=0.3)
    stopped = xgboost_case("xgboost stopped", x, y, x, learning_rate=1, early_stopping_rounds=3, num_parallel_tree=2)
    booster = stopped.get_booster()
    assert stopped.best_iteration + 1 < booster.num_boosted_rounds()
    save_xgboost("xgboost stopped booster", booster)
    keep("xgboost stopped booster", x, booster.predict(xgb.DMatrix(x)))

    lightgbm_case("lightgbm 500 trees", gappy, y, gappy, num_iterations=500, num_leaves=15)
    lightgbm_case("lightgbm lopsided", gappy, y, gappy, num_leaves=500, min_data_in_leaf=1)
    lightgbm_case("lightgbm zero as missing", gappy, y, gappy, zero_as_missing=True)
    lightgbm_case("lightgbm no missing", gappy, y, gappy, use_missing=False)
    lightgbm_case("lightgbm sigmoid", x, y, x, sigmoid=0.4)
    lightgbm_case("lightgbm cross entropy", x, y, x, objective="cross_entropy")
    lightgbm_case("lightgbm dart", x, y, x, boosting="dart")
    lightgbm_case("lightgbm forest", x, y, x, boosting="rf", bagging_freq=1, bagging_fraction=0.6, sigmoid=2)
    lightgbm_case("lightgbm stopped", x, y, x, learning_rate=1, early_stopping_round=3)
    lightgbm_case("lightgbm one leaf", x, y, x, min_gain_to_split=1e9)


def categories(x, y):
    shop = RANDOM.integers(0, 60, len(x)) * 2 + (y ^ (RANDOM.random(len(x)) < 0.2))
    words = x.assign(
        shop=pd.Categorical([f"café {s}" for s in shop]),
        same=pd.Categorical(["one"] * len(x)),
        mcc=pd.Categorical(5000 + 7 * (shop % 3)),
    )
    words = with_gaps(words)
    codes = with_gaps(x.assign(shop=shop.astype(float))).to_numpy()
    odd = codes.copy()
    odd[::3, -1] = RANDOM.choice([-1, -0.5, 0.5, 3.75, 119, 120, 500, 2e7, 1e10], len(odd[::3]))

    xgboost_case("xgboost words", words, y, words)
    xgboost_case("xgboost one-hot words", words, y, words, max_cat_to_onehot=200)
    xgboost_case("xgboost codes", codes, y, odd, feature_types=["q"] * x.shape[1] + ["c"])
    unseen = words.assign(shop=words["shop"].cat.rename_categories({"café 7": "new"}))
    lightgbm_case("lightgbm words", words, y, unseen, min_data_per_group=5, cat_smooth=1)
    lightgbm_case("lightgbm codes", codes, y, odd, categorical=[x.shape[1]], min_data_per_group=5, cat_smooth=1)


def refusals(x, y):
    """Each file's name is words that its refusal must hold."""
    small, three = {"n_estimators": 2, "n_jobs": 1}, np.arange(len(y)) % 3
    for words, model, labels in [
        ("XGBoost model is multi-class", xgb.XGBClassifier(**small), three),
        ("reg:squarederror", xgb.XGBRegressor(**small), y),
        ("binary:logitraw", xgb.XGBClassifier(objective="binary:logitraw", **small), y),
        ("gblinear", xgb.XGBClassifier(booster="gblinear", **small), y),
        ("vector leaves", xgb.XGBClassifier(multi_strategy="multi_output_tree", **small), np.c_[y, 1 - y]),
    ]:
        save_xgboost(f"{words}.refused", model.fit(x, labels))
    save_xgboost("rank:ndcg.refused", xgb.XGBRanker(**small).fit(x, y, qid=np.zeros(len(y))))
    booster = xgb.XGBClassifier(**small).fit(x, y).get_booster()
    (OUT / "UBJSON.refused").write_bytes(booster.save_raw("ubj"))
    (OUT / "pickle.refused").write_bytes(pickle.dumps(booster))
    booster.dump_model(OUT / "dump of XGBoost.refused")
    booster.dump_model(OUT / "lacks the base score.refused", dump_format="json")

    ordered = x.assign(size=pd.Categorical(three, ordered=True))
    for words, rows, labels, settings in [
        ("LightGBM model is multi-class", x, three, {"objective": "multiclass", "num_class": 3}),
        ("regression", x, y, {"objective": "regression"}),
        ("lambdarank", x, y, {"objective": "lambdarank"}),
        ("custom objective", x, y, {"objective": lambda sums, _: (sums - y.to_numpy(), np.ones(len(y)))}),
        ("linear trees", x, y, {"objective": "binary", "linear_tree": True}),
        ("which is which", ordered, y, {"objective": "binary"}),
    ]:
        data = lgb.Dataset(rows, labels, group=[len(y)])
        model = lgb.train(settings | {"verbose": -1, "num_threads": 1}, data, 2)
        model.save_model(OUT / f"{words}.refused")
    (OUT / "dump_model of LightGBM.refused").write_text(json.dumps(model.dump_model()))


x, y = real(sys.argv[2]) if len(sys.argv) > 2 else made_up()
numbers(x, y)
categories(x, y)
refusals(x, y)
