"""Checks that tritonclient gets the answers of /v1/score. Arguments: the HTTP and gRPC addresses, and a model."""

import json
import sys
import urllib.request

import numpy as np
import tritonclient.grpc
import tritonclient.http
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

http, grpc, model = sys.argv[1:]
ROWS = 200


def own_api(columns, mode):
    rows = list(zip(*(column.tolist() for column in columns.values()), strict=True))
    body = json.dumps({"scorer": model, "mode": mode, "columns": list(columns), "rows": rows})
    request = urllib.request.Request(f"http://{http}/v1/score", body.encode(), {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)["results"]


def tensors(triton, arrays, **options):
    return [
        triton.InferInput(name, x.shape, np_to_triton_dtype(x.dtype)).set_data_from_numpy(x, **options)
        for name, x in arrays.items()
    ]


def check(result, want):
    assert len({row["decision"] for row in want}) > 1
    assert np.array_equal(result.as_numpy("score"), np.float32([row["score"] for row in want]))
    assert np.array_equal(
        result.as_numpy("probabilities"), np.float32([list(row["probabilities"].values()) for row in want])
    )
    for name in "decision", "stage":
        assert result.as_numpy(name).astype(str).tolist() == [row[name] for row in want]


for triton, address in (tritonclient.http, http), (tritonclient.grpc, grpc):
    client = triton.InferenceServerClient(address)
    as_json = {"as_json": True} if triton is tritonclient.grpc else {}
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready(model) and client.is_model_ready(model, "1") and not client.is_model_ready("other")
    assert client.get_server_metadata(**as_json)["name"] == "fraudd"

    rng = np.random.default_rng(1)
    columns = {
        spec["name"]: rng.choice(["web", "shop", "é"], ROWS).astype(object)
        if spec["datatype"] == "BYTES"
        else rng.exponential(1, ROWS) * rng.choice([0.1, 3], ROWS)
        for spec in client.get_model_metadata(model, **as_json)["inputs"]
    }
    want = own_api(columns, "standard")
    check(client.infer(model, tensors(triton, columns)), want)
    strict = client.infer(model, tensors(triton, columns), "1", parameters={"mode": "strict"})
    check(strict, own_api(columns, "strict"))
    if all(column.dtype != object for column in columns.values()):
        matrix = np.column_stack(list(columns.values())).astype(np.float32)
        check(client.infer(model, tensors(triton, {"input-0": matrix})), want)
    if triton is tritonclient.http:
        names = "score", "probabilities", "decision", "stage"
        outputs = [triton.InferRequestedOutput(name, binary_data=False) for name in names]
        check(client.infer(model, tensors(triton, columns, binary_data=False), outputs=outputs), want)

    result = client.infer(
        model, tensors(triton, columns), outputs=[triton.InferRequestedOutput("stage")], request_id="r"
    )
    assert result.get_response(**as_json)["id"] == "r" and result.as_numpy("score") is None
    try:
        client.infer(model, tensors(triton, {"nonsense": np.zeros(1)}))
        sys.exit("an unknown input was accepted")
    except InferenceServerException as error:
        assert 'unknown input "nonsense"' in error.message(), error
    client.close()
