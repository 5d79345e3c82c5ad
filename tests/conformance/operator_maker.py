"""Seeded tensors, and the table of recipes that make operators from them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from operator_models import Operator, Tensor

FLOAT, INT8, UINT8, INT16, INT32 = "float32", "int8", "uint8", "int16", "int32"
SIGNED = (FLOAT, INT8, INT16)
BYTES = (FLOAT, INT8, UINT8)
ALL = (*BYTES, INT16)
PRODUCTS = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL", "MUL")
RESCALINGS = ("PRELU", "RELU", "RELU6", "LEAKY_RELU", "ABS", "QUANTIZE", "MEAN", "SUM", "HARD_SWISH")
RECIPES: dict[tuple[str, str], Callable[["Maker", str], Operator]] = {}


def recipe(kinds: str, types: tuple[str, ...]) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        RECIPES.update({(kind, dtype): function for kind in kinds.split() for dtype in types})
        return function

    return register


class Maker:
    """Seeded sizes and tensors of one element type."""

    def __init__(self, dtype: str, seed: int) -> None:
        self.dtype, self.random = dtype, np.random.default_rng(seed)

    def size(self, low: int = 1, high: int = 6) -> int:
        return int(self.random.integers(low, high + 1))

    def flag(self) -> bool:
        return self.size(0, 1) == 1

    def shape(self, rank: int, low: int = 2) -> tuple[int, ...]:
        return tuple(self.size(low, 7) for _ in range(rank))

    def signal(self, shape: tuple[int, ...] = (), reach: float = 4, dtype: str = "") -> Tensor:
        dtype = dtype or self.dtype
        if dtype not in (INT8, UINT8, INT16):
            return Tensor(dtype, shape)
        scale = reach * self.random.uniform(0.5, 2) / (32768 if dtype == INT16 else 128)
        return Tensor(dtype, shape, scale, 0 if dtype == INT16 else self.size(-40, 40) + 128 * (dtype == UINT8))

    def fixed(self, scale: float, lowest_is_zero: bool = False) -> Tensor:
        """An output whose quantisation the operator dictates; `scale` is for 8 bits."""
        if self.dtype in (FLOAT, INT16):
            return Tensor(self.dtype, (), 2**-15 if self.dtype == INT16 else None)
        return Tensor(self.dtype, (), scale, 128 * (self.dtype == UINT8) - 128 * lowest_is_zero)

    def filled(self, tensor: Tensor, limit: int = 127) -> Tensor:
        if tensor.dtype == FLOAT:
            values = self.random.uniform(-1, 1, tensor.shape)
        else:
            values = self.random.integers(-limit, limit + 1, tensor.shape) + 128 * (tensor.dtype == UINT8)
        return replace(tensor, data=np.asarray(values, tensor.dtype))

    def weights(self, shape: tuple[int, ...], axis: int | None = None) -> Tensor:
        if self.dtype in (FLOAT, UINT8):
            return self.filled(self.signal(shape, 1))
        count = shape[axis] if axis is not None and self.flag() else 1
        return self.filled(Tensor(INT8, shape, self.random.uniform(0.002, 0.01, count), axis=axis or 0))

    def bias(self, data: Tensor, weights: Tensor, count: int, may_be_narrow: bool = False) -> Tensor:
        if self.dtype == FLOAT:
            return self.filled(Tensor(FLOAT, (count,)))
        dtype = "int64" if self.dtype == INT16 and not (may_be_narrow and self.flag()) else INT32
        return self.filled(Tensor(dtype, (count,), data.scale * weights.scale), 5000)

    def window(self, *others: str) -> dict[str, int]:
        steps = {name: self.size(1, 3) for name in ("strideH", "strideW", *others)}
        return {"padding": self.size(0, 1), "fusedActivationFunction": self.size(0, 3), **steps}


def make_case(kind: str, dtype: str, seed: int) -> Operator:
    """Under odd seeds the multiplier is a hair off a short fraction, so that its last bits decide many ties."""
    operator = RECIPES[kind, dtype](Maker(dtype, seed), kind)
    count = 2 if kind in PRODUCTS or (kind == "PRELU" and seed % 4 == 1) else int(kind in RESCALINGS)
    scales = [np.float32(np.ravel(t.scale)[0]) for t in operator.inputs if t and t.scale is not None][:count]
    if seed % 2 and scales and (output := operator.outputs[0]).scale:
        product = np.prod(scales, dtype=float)
        output.scale = product / 0.75 / 2 ** np.round(np.log2(product / output.scale))
    return operator


def like(tensor: Tensor) -> Tensor:
    return replace(tensor, shape=(), data=None)
