"""Single-operator models over a sweep of shapes, to put to Vela and to our estimate of it."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from micro_operators import Value, build_model, ints, scalar

Case = tuple[str, list[Value], list[Value], str, dict[str, Any]]
IMAGES = ((96, 96, 3), (48, 48, 16), (25, 5, 64), (14, 14, 96), (7, 7, 320), (1, 200, 40))
BIAS_SCALE = 1 / 256


def _weights(random: np.random.Generator, *shape: int) -> Value:
    spread = random.choice([8, 20, 45])
    return Value("int8", shape, np.clip(random.normal(0, spread, shape).round(), -127, 127))


def _bias(t: str, channels: int) -> Value:
    return Value("int64" if t == "int16" else "int32", (channels,), 1, BIAS_SCALE)


def _window(stride: int) -> dict[str, int]:
    return {"padding": schema.Padding.SAME, "strideH": stride, "strideW": stride}


def _layers(t: str, random: np.random.Generator, h: int, w: int, c: int) -> Iterator[Case]:
    x = Value(t, (1, h, w, c))
    for size, stride, outputs in ((1, 1, 24), (1, 1, 192), (3, 1, 32), (3, 2, 72), (5, 2, 8)):
        y = Value(t, (1, -(-h // stride), -(-w // stride), outputs))
        inputs = [x, _weights(random, outputs, size, size, c), _bias(t, outputs)]
        yield "CONV_2D", inputs, [y], "Conv2D", _window(stride)
    for size, stride in ((3, 1), (5, 2)):
        y = Value(t, (1, -(-h // stride), -(-w // stride), c))
        inputs = [x, _weights(random, 1, size, size, c), _bias(t, c)]
        yield "DEPTHWISE_CONV_2D", inputs, [y], "DepthwiseConv2D", _window(stride) | {"depthMultiplier": 1}
    y = Value(t, (1, -(-h // 2), -(-w // 2), c))
    yield "MAX_POOL_2D", [x], [y], "Pool2D", _window(2) | {"filterHeight": 3, "filterWidth": 3}
    yield "AVERAGE_POOL_2D", [x], [y], "Pool2D", _window(2) | {"filterHeight": 2, "filterWidth": 2}
    doubled = (1, 2 * h, 2 * w, 16)
    inputs = [ints(*doubled), _weights(random, 16, 3, 3, c), x]
    yield "TRANSPOSE_CONV", inputs, [Value(t, doubled)], "TransposeConv", _window(2)
    inputs = [Value(t, (w, h * c)), _weights(random, 100, h * c), _bias(t, 100)]
    yield "FULLY_CONNECTED", inputs, [Value(t, (w, 100))], "FullyConnected", {}
    rows = min(w, 32)
    inputs = [Value(t, (2, rows, c)), Value(t, (2, c, 24))]
    yield "BATCH_MATMUL", inputs, [Value(t, (2, rows, 24))], "BatchMatMul", {}


def _elementwise(t: str, random: np.random.Generator, h: int, w: int, c: int) -> Iterator[Case]:
    x = Value(t, (1, h, w, c))
    per_channel = Value(t, (1, 1, 1, c), random.integers(-15, 15, (1, 1, 1, c)))
    yield "ADD", [x, x], [x], "Add", {}
    yield "MUL", [x, per_channel], [x], "Mul", {}
    yield "PRELU", [x, per_channel], [x], "", {}
    yield "LOGISTIC", [x], [x], "", {}
    yield "SOFTMAX", [x], [x], "Softmax", {"beta": 1.0}
    yield "MEAN", [x, ints(1, 2)], [Value(t, (1, 1, 1, c))], "Reducer", {"keepDims": True}


def _movement(t: str, h: int, w: int, c: int) -> Iterator[Case]:
    x = Value(t, (1, h, w, c))
    yield "PAD", [x, ints((0, 0), (1, 1), (1, 1), (0, 8))], [Value(t, (1, h + 2, w + 2, c + 8))], "", {}
    yield "CONCATENATION", [x, x], [Value(t, (1, h, w, 2 * c))], "Concatenation", {"axis": 3}
    yield "SPLIT", [scalar(2), Value(t, (1, h, 2 * w, c))], [x, x], "Split", {"numSplits": 2}
    yield "TRANSPOSE", [x, ints(0, 3, 1, 2)], [Value(t, (1, c, h, w))], "", {}
    doubled = [Value(t, (1, 2 * h, 2 * w, c))]
    yield "RESIZE_NEAREST_NEIGHBOR", [x, ints(2 * h, 2 * w)], doubled, "ResizeNearestNeighbor", {}
    yield "RESIZE_BILINEAR", [x, ints(2 * h, 2 * w)], doubled, "ResizeBilinear", {"halfPixelCenters": c > 40}


def swept_models() -> Iterator[tuple[str, bytes]]:
    """Yield a name such as `CONV_2D-int8-48x48x16-3` and the file's content."""
    random = np.random.default_rng(1)
    for t, image in [*itertools.product(["int8"], IMAGES), ("int16", IMAGES[1]), ("int16", IMAGES[3])]:
        cases = [*_layers(t, random, *image), *_elementwise(t, random, *image), *_movement(t, *image)]
        for number, case in enumerate(cases):
            yield f"{case[0]}-{t}-{'x'.join(map(str, image))}-{number}", build_model(*case)
