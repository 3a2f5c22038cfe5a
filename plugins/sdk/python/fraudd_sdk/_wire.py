"""Turns values into the protocol's messages and back.

The messages are built from plugin.binpb, which is plugin.proto compiled. Code from protoc would refuse to run on any
protobuf older than itself.
"""

from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from types import SimpleNamespace
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory
from numpy.typing import ArrayLike

from ._values import Array, Examples, Job, Layout, Order, Rows, Tensors

Message = Any

FILE = descriptor_pb2.FileDescriptorProto.FromString((resources.files(__package__) / "plugin.binpb").read_bytes())
pb = SimpleNamespace(**{kind.DESCRIPTOR.name: kind for kind in message_factory.GetMessages([FILE]).values()})

_FLOAT = np.dtype("<f4")
_PIECE_BYTES = 1 << 20


def layout_of(packed: Message) -> Layout:
    return Layout(tuple(packed.numbers), tuple(packed.texts), tuple(packed.classes))


def pack_layout(layout: Layout) -> Message:
    return pb.Layout(numbers=layout.numbers, texts=layout.texts, classes=layout.classes)


def rows_of(pieces: Sequence[Message], layout: Layout) -> Rows:
    count = sum(piece.count for piece in pieces)
    numbers = np.frombuffer(bytearray().join(piece.numbers for piece in pieces), _FLOAT)
    texts = np.array([text for piece in pieces for text in piece.texts], object)
    return Rows(layout, numbers.reshape(count, len(layout.numbers)), texts.reshape(count, len(layout.texts)))


def pack_scores(scores: ArrayLike, rows: Rows) -> bytes:
    given, shape = np.asarray(scores, _FLOAT), (len(rows), len(rows.layout.classes))
    if given.shape == shape:
        return given.tobytes()
    if given.shape != shape[:1]:
        raise ValueError(f"score returned the shape {given.shape}; return {shape[:1]}, or {shape} for every class")
    matrix = np.zeros(shape, _FLOAT)
    matrix[:, 0], matrix[:, -1] = 1 - given, given
    return matrix.tobytes()


def job_of(requests: Iterator[Message]) -> Job:
    header, parts = next(requests).header, list(requests)
    layout = layout_of(header.layout)

    def examples(kind: str) -> Examples:
        pieces = [getattr(part, kind) for part in parts if part.HasField(kind)]
        labels = np.fromiter((label for piece in pieces for label in piece.labels), np.int32)
        return Examples(rows_of([piece.rows for piece in pieces], layout), labels)

    return Job(examples("train"), examples("validation"), header.seed, header.legit_weight)


def order_of(requests: Iterator[Message]) -> Order:
    header = next(requests).header
    frauds = rows_of([request.frauds for request in requests], Layout(tuple(header.columns)))
    return Order(frauds, header.count, header.seed)


def pack_new_rows(made: ArrayLike, order: Order) -> Iterator[Message]:
    matrix, shape = np.asarray(made, _FLOAT), (order.count, len(order.frauds.layout.numbers))
    if matrix.shape != shape:
        raise ValueError(f"augment returned the shape {matrix.shape}, but the order is for {shape}")
    for piece in np.array_split(matrix, min(1 + matrix.nbytes // _PIECE_BYTES, order.count)):
        yield pb.Rows(count=len(piece), numbers=piece.tobytes())


def pack_fit(tensors: Tensors, layout: Layout) -> Iterator[Message]:
    parameters = sum(np.size(tensor) for tensor in tensors.values() if not isinstance(tensor, bytes))
    yield pb.FitPart(header=pb.FitHeader(layout=pack_layout(layout), parameters=parameters))
    for name, tensor in tensors.items():
        if isinstance(tensor, bytes):
            header, data = pb.TensorHeader(name=name, type="ELEMENT_TYPE_BYTE", shape=[len(tensor)]), tensor
        else:
            header = pb.TensorHeader(name=name, type="ELEMENT_TYPE_FLOAT32", shape=np.shape(tensor))
            data = np.asarray(tensor, _FLOAT).tobytes()
        yield pb.FitPart(tensor=header)
        for start in range(0, len(data), _PIECE_BYTES):
            yield pb.FitPart(data=data[start : start + _PIECE_BYTES])


def fit_of(parts: Iterable[Message]) -> tuple[Tensors, Layout]:
    first, *rest = parts
    packed: list[tuple[Message, bytearray]] = []
    for part in rest:
        if part.HasField("tensor"):
            packed.append((part.tensor, bytearray()))
        else:
            packed[-1][1].extend(part.data)
    return {header.name: _tensor_of(header, data) for header, data in packed}, layout_of(first.header.layout)


def _tensor_of(header: Message, data: bytearray) -> Array | bytes:
    if header.type == pb.TensorHeader(type="ELEMENT_TYPE_BYTE").type:
        return bytes(data)
    return np.frombuffer(data, _FLOAT).reshape(tuple(header.shape))
