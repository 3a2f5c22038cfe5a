"""Time ONNX Runtime on one core, for one row and for each row of a batch."""

import json
import sys

import numpy as np
import onnxruntime

import lab
from lab import Floats
from network import Network

CALLS = 64


def time_row(session: onnxruntime.InferenceSession, rows: Floats, classes: int, seconds: float) -> float:
    """Return the seconds for each row, with input and output bound beforehand so that nothing is copied."""
    binding = session.io_binding()
    out = onnxruntime.OrtValue.ortvalue_from_numpy(np.empty((len(rows), classes), np.float32))
    binding.bind_cpu_input("x", rows)
    binding.bind_ortvalue_output("p", out)
    run = session.run_with_iobinding

    def work() -> None:
        for _ in range(CALLS):
            run(binding)

    return lab.fastest(work, CALLS * len(rows), seconds)


def main(seconds: float) -> None:
    network = Network("card")
    count = len(lab.labels("labels.i32"))
    rows, expected = lab.matrix("rows.f32", count), lab.matrix("expected.f32", count)
    scaled, bare = network.scale(rows), network.session(scaling=False)
    np.testing.assert_allclose(bare.run(None, {"x": scaled})[0], expected, atol=1e-4)
    np.testing.assert_allclose(network.session(scaling=True).run(None, {"x": rows})[0], expected, atol=1e-4)

    classes, sizes = len(network.classes), (256, 1024, 4096, 16384)
    one = time_row(bare, scaled[:1], classes, seconds)
    batch = min(time_row(bare, scaled[:size], classes, seconds / 2) for size in sizes)
    print(json.dumps({"one": one, "batch": batch}))


if __name__ == "__main__":
    main(float(sys.argv[1]))
