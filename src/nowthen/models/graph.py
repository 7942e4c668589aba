"""Builds an int8 ONNX encoder from base weights and an adapter, with no PyTorch.

A batch is one row of tokens, text after text, so that no layer works on padding. Only attention
sees it as a grid: `grid` gives each cell's token, `real` marks the cells that are not padding,
and `cells` gives each token's cell.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from nowthen.models.tokens import MARK_BITS, SECOND_TEXT

Weights = Mapping[str, NDArray[Any]]
WIDTH, HEADS, LAYERS = 384, 12, 6
# Seven bits, because eight can overflow the integer kernels of processors without VNNI.
LARGEST_WEIGHT = 63


class _Graph:
    def __init__(self, base: Weights, adapter: Weights) -> None:
        self.base = {name.removeprefix("bert."): value for name, value in base.items()}
        self.adapter = {name: value.astype(np.float32) for name, value in adapter.items()}
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def fused(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.op(kind, *inputs, domain="com.microsoft", **attributes)

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, order="C"), name))
        return name

    def embed(self) -> str:
        words, scales = _quantise(self.base["embeddings.word_embeddings.weight"], 127)
        marks = np.arange(1 << MARK_BITS)
        mark_vectors = self.base["embeddings.token_type_embeddings.weight"][marks & SECOND_TEXT]
        if self.adapter:
            bits = (marks[:, None] >> np.arange(MARK_BITS)) & 1
            mark_vectors = mark_vectors + bits.astype(np.float32) @ self.adapter["encoder.marks"]
        word = self.op("Cast", self.op("Gather", words, "ids"), to=TensorProto.FLOAT)
        word = self.op("Mul", word, self.op("Gather", scales[:, None], "ids"))
        place = self.op("Gather", self.base["embeddings.position_embeddings.weight"], "places")
        mark = self.op("Gather", mark_vectors, "marks")
        return self.normalise(self.op("Add", word, place), mark, "embeddings", "encoder.norm")

    def normalise(self, x: str, skip: str, base_name: str, adapter_name: str) -> str:
        scale, shift = (
            self.adapter.get(f"{adapter_name}.{part}", self.base[f"{base_name}.LayerNorm.{part}"])
            for part in ("weight", "bias")
        )
        # The fused SkipLayerNormalization is not vectorised, and takes six times as long.
        return self.op("LayerNormalization", self.op("Add", x, skip), scale, shift, epsilon=1e-12)

    def linear(self, x: str, base_names: list[str], adapter_name: str) -> str:
        weight = np.concatenate([self.base[f"{name}.weight"] for name in base_names])
        bias = np.concatenate([self.base[f"{name}.bias"] for name in base_names])
        if self.adapter:
            up, down, bias = (self.adapter[f"{adapter_name}.{p}"] for p in ("up", "down", "bias"))
            weight = weight + up @ down
        whole, scales = _quantise(weight, LARGEST_WEIGHT)
        return self.fused("DynamicQuantizeMatMul", x, whole.T, scales, "", bias)

    def layer(self, x: str, number: int, *, first_only: bool) -> str:
        base, ours = f"encoder.layer.{number}", f"encoder.layers.{number}"
        projections = [f"{base}.attention.self.{name}" for name in ("query", "key", "value")]
        packed = self.linear(x, projections, f"{ours}.attend")
        attended = self.attend(packed, first_only=first_only)
        if first_only:
            x = self.op("Gather", x, self.op("Gather", "grid", np.array(0), axis=1))
        mixed = self.linear(attended, [f"{base}.attention.output.dense"], f"{ours}.mix")
        x = self.normalise(mixed, x, f"{base}.attention.output", f"{ours}.mix_norm")
        wide = self.fused("Gelu", self.linear(x, [f"{base}.intermediate.dense"], f"{ours}.widen"))
        narrow = self.linear(wide, [f"{base}.output.dense"], f"{ours}.narrow")
        return self.normalise(narrow, x, f"{base}.output", f"{ours}.narrow_norm")

    def attend(self, packed: str, *, first_only: bool) -> str:
        asking = self.op("Gather", "grid", np.array([0]), axis=1) if first_only else "grid"
        query, key, value = (
            self.op("Gather", self.part(packed, n * WIDTH, (n + 1) * WIDTH), grid)
            for n, grid in enumerate((asking, "grid", "grid"))
        )
        attended = self.fused("MultiHeadAttention", query, key, value, "", "real", num_heads=HEADS)
        rows = self.op("Reshape", attended, np.array([-1, WIDTH]))
        return rows if first_only else self.op("Gather", rows, "cells")

    def part(self, x: str, start: int, end: int) -> str:
        return self.op("Slice", x, np.array([start]), np.array([end]), np.array([1]))


def _quantise(rows: NDArray[Any], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = (np.abs(rows).max(axis=1) / largest + 1e-12).astype(np.float32)
    return np.round(rows / scales[:, None]).astype(np.int8), scales


def build(base: Weights, adapter: Weights, *, first_only: bool) -> bytes:
    """The encoder as ONNX. With `first_only`, the last layer works out the first token alone."""
    graph = _Graph(base, adapter)
    x = graph.embed()
    for number in range(LAYERS):
        x = graph.layer(x, number, first_only=first_only and number == LAYERS - 1)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT32, shape)
        for names, shape in (
            ("ids marks places cells", ["tokens"]),
            ("grid real", ["texts", "longest"]),
        )
        for name in names.split()
    ]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["states", WIDTH])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    serialised: bytes = model.SerializeToString()
    return serialised
