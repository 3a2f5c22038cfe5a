"""A KestrelNet model file, rebuilt for ONNX Runtime."""

import json

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

import lab
from lab import Floats

SQUASH_LIMIT = 4


class Network:
    """The scaling and the dense layers. The peers are spared fraudd's calibration."""

    def __init__(self, folder: str) -> None:
        with safe_open(lab.DIR / folder / "kestrel.safetensors", "numpy") as file:
            metadata = file.metadata()
            self.tensors: dict[str, Floats] = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        self.inputs: list[str] = [each["name"] for each in json.loads(metadata["inputs"])]
        self.classes: list[str] = json.loads(metadata["classes"])
        self.thresholds: dict[str, float] = json.loads(metadata["thresholds"])["standard"]
        self.layers = [f"dense{i + 1}" for i in range(sum(name.endswith(".weight") for name in self.tensors))]

    def scale(self, rows: Floats) -> Floats:
        z = (rows - self.tensors["input.center"]) * self.tensors["input.scale"]
        return np.where(np.isnan(z), self.tensors["input.missing"], z / (1 + np.abs(z) / SQUASH_LIMIT))

    def decide(self, probabilities: list[float]) -> str:
        if probabilities[-1] >= self.thresholds["fraudulent"]:
            return "fraudulent"
        return "review" if 1 - probabilities[0] >= self.thresholds["review"] else "legitimate"

    def session(self, *, scaling: bool, threads: int = 1) -> onnxruntime.InferenceSession:
        """Return a session from "x" to "p". Without scaling, it takes rows that are scaled already."""
        nodes, last = [], "x"
        tensors = {name: tensor for name, tensor in self.tensors.items() if scaling or name.startswith("dense")}
        if scaling:
            tensors["input.scale"] = (tensors["input.scale"] / SQUASH_LIMIT).astype(np.float32)
            tensors["limit"] = np.array(SQUASH_LIMIT, dtype=np.float32)
            nodes += [
                helper.make_node("Sub", ["x", "input.center"], ["centred"]),
                helper.make_node("Mul", ["centred", "input.scale"], ["z"]),
                helper.make_node("Softsign", ["z"], ["soft"]),
                helper.make_node("Mul", ["soft", "limit"], ["squashed"]),
                helper.make_node("IsNaN", ["x"], ["absent"]),
                helper.make_node("Where", ["absent", "input.missing", "squashed"], ["scaled"]),
            ]
            last = "scaled"
        for layer in self.layers:
            nodes.append(helper.make_node("Gemm", [last, f"{layer}.weight", f"{layer}.bias"], [f"{layer}.sum"]))
            activation, last = ("Softmax", "p") if layer == self.layers[-1] else ("Relu", layer)
            nodes.append(helper.make_node(activation, [f"{layer}.sum"], [last]))
        graph = helper.make_graph(
            nodes,
            "kestrel",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, len(self.inputs)])],
            [helper.make_tensor_value_info("p", TensorProto.FLOAT, [None, len(self.classes)])],
            [numpy_helper.from_array(tensor, name) for name, tensor in tensors.items()],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
