"""Random operators, valid for LiteRT. Each recipe lists the operators and the element types that it serves."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from flatbuffers import flexbuffers
from operator_models import Operator, Tensor, constant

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


@recipe("CONV_2D DEPTHWISE_CONV_2D", ALL)
def convolution(m: Maker, kind: str) -> Operator:
    channels, factor, kernel = m.size(1, 20), m.size(1, 3), (m.size(1, 3), m.size(1, 3))
    options = m.window("dilationHFactor", "dilationWFactor")
    if kind == "CONV_2D":
        groups, outputs = m.size(1, 2), 2 * m.size(1, 20)
        data = m.signal((m.size(1, 2), 9, 11, channels * groups))
        weights = m.weights((outputs, *kernel, channels), 0)
    else:
        data, outputs = m.signal((2, 9, 11, channels)), channels * factor
        weights, options["depthMultiplier"] = m.weights((1, *kernel, outputs), 3), factor
    inputs = [data, weights, m.bias(data, weights, outputs, kind == "CONV_2D")]
    return Operator(kind, inputs, [m.signal(reach=12)], "Conv2D" if kind == "CONV_2D" else "DepthwiseConv2D", options)


@recipe("TRANSPOSE_CONV", ALL)
def transposed_convolution(m: Maker, kind: str) -> Operator:
    options, data = m.window(), m.signal((2, *m.shape(3)))
    weights = m.weights((m.size(1, 20), m.size(3, 4), m.size(3, 4), data.shape[3]), 0)
    sizes = [
        data.shape[axis] * stride + options["padding"] * (weights.shape[axis] - stride)
        for axis, stride in ((1, options["strideH"]), (2, options["strideW"]))
    ]
    inputs = [constant([2, *sizes, weights.shape[0]]), weights, data, m.bias(data, weights, weights.shape[0])]
    return Operator(kind, inputs, [m.signal(reach=12)], "TransposeConv", options)


@recipe("CONV_3D", (FLOAT,))
def convolution_3d(m: Maker, kind: str) -> Operator:
    data, weights = m.signal((2, 5, 6, 7, 3)), m.weights((2, 3, 2, 3, 5))
    return Operator(kind, [data, weights, m.bias(data, weights, 5)], [m.signal()], "Conv3D", m.window("strideD"))


@recipe("FULLY_CONNECTED", ALL)
def fully_connected(m: Maker, kind: str) -> Operator:
    data = m.signal((*m.shape(2), m.size(1, 40)))
    weights = m.weights((m.size(20, 200), data.shape[2]), 0)
    inputs = [data, weights, m.bias(data, weights, weights.shape[0], True) if m.flag() else None]
    options = {"keepNumDims": m.flag(), "fusedActivationFunction": m.size(0, 1)}
    return Operator(kind, inputs, [m.signal(reach=12)], "FullyConnected", options)


@recipe("BATCH_MATMUL", SIGNED)
def matrix_product(m: Maker, kind: str) -> Operator:
    rows, inner, columns = (m.size(5, 30) for _ in range(3))
    options = {"adjX": m.flag(), "adjY": m.flag()}
    left = m.signal((2, 1, *((inner, rows) if options["adjX"] else (rows, inner))), 2)
    right = m.signal((3, *((columns, inner) if options["adjY"] else (inner, columns))), 2)
    return Operator(kind, [left, right], [m.signal(reach=20)], "BatchMatMul", options)


@recipe("AVERAGE_POOL_2D MAX_POOL_2D", ALL)
@recipe("L2_POOL_2D", (FLOAT,))
def pool(m: Maker, kind: str) -> Operator:
    data = m.signal(m.shape(4, 3))
    return Operator(kind, [data], [like(data)], "Pool2D", m.window("filterHeight", "filterWidth"))


@recipe("ADD SUB MUL", (*ALL, INT32))
def arithmetic(m: Maker, kind: str) -> Operator:
    shape = m.shape(4, 3)
    tensors = [m.signal(shape), m.signal(tuple(size if m.flag() else 1 for size in shape[1:])), m.signal(reach=8)]
    if m.dtype == INT16 and m.flag():
        tensors[1].shape = shape
        for tensor, exponent in zip(tensors, (-12, -m.size(12, 14), -12), strict=True):
            tensor.scale = 2.0**exponent
    return Operator(kind, tensors[:2], tensors[2:], kind.title(), {"fusedActivationFunction": m.size(0, 3)})


@recipe("DIV", (*BYTES, INT32))
@recipe("FLOOR_DIV FLOOR_MOD", (FLOAT, INT32))
def division(m: Maker, kind: str) -> Operator:
    divisor = m.filled(m.signal((40,)))
    divisor.data[divisor.data == divisor.zero_point] += 1
    dividend = m.filled(m.signal((30, 40)))
    if dividend.scale:  # LiteRT's shift overflows on a small dividend
        dividend.data[abs(dividend.data.astype(int) - dividend.zero_point) < 32] = 127 + 128 * (m.dtype == UINT8)
    return Operator(kind, [dividend, divisor], [m.signal()], "Div" if kind == "DIV" else "")


@recipe("SQUARED_DIFFERENCE", (FLOAT, INT8, INT32))
@recipe("PRELU", BYTES)
@recipe("POW", (FLOAT, INT32))
@recipe("BITWISE_XOR", (INT32,))
def binary(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((9, 8, 30)), m.signal((8, 30), 1)], [m.signal(reach=8)])


@recipe("MAXIMUM MINIMUM", (*ALL, INT32))
def extreme(m: Maker, kind: str) -> Operator:
    data = m.signal((9, 1, 30))
    return Operator(kind, [data, replace(data, shape=(8, 30))], [like(data)])


@recipe("LESS LESS_EQUAL GREATER GREATER_EQUAL EQUAL NOT_EQUAL", (*BYTES, INT32))
def comparison(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((60, 1)), m.signal((60,))], [Tensor("bool")])


@recipe("RELU RELU6", ALL)
@recipe("RELU_N1_TO_1 RELU_0_TO_1 HARD_SWISH", BYTES)
@recipe("ABS EXP", SIGNED)
@recipe("ELU", (FLOAT, INT8))
@recipe("NEG SIN COS FLOOR CEIL ROUND SQUARE SIGN", (FLOAT,))
def unary(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((4096,))], [m.signal()])


@recipe("LOG RSQRT SQRT", SIGNED)
def positive_unary(m: Maker, kind: str) -> Operator:
    data = m.signal((4096,))
    data.data = np.asarray(m.random.uniform(data.zero_point + 1, 32767 if m.dtype == INT16 else 127, 4096), m.dtype)
    return Operator(kind, [data], [m.signal(reach=8)])


@recipe("LEAKY_RELU", ALL)
def leaky_relu(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((4096,))], [m.signal()], "LeakyRelu", {"alpha": m.random.uniform(-1, 2)})


@recipe("GELU", ALL)
def gelu(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((4096,))], [m.signal()], "Gelu", {"approximate": m.flag()})


@recipe("LOGISTIC TANH", ALL)
def squashing(m: Maker, kind: str) -> Operator:
    data = m.signal((4096,), 8)
    if m.dtype == INT16 and m.flag():
        data.scale = 2.0 ** -m.size(10, 13)
    return Operator(kind, [data], [m.fixed(1 / 128) if kind == "TANH" else m.fixed(1 / 256, True)])


@recipe("SOFTMAX", ALL)
def softmax(m: Maker, kind: str) -> Operator:
    data = m.signal((100, m.size(2, 60)), m.size(1, 20))
    return Operator(kind, [data], [m.fixed(1 / 256, True)], "Softmax", {"beta": m.random.uniform(0.5, 2)})


@recipe("LOG_SOFTMAX", BYTES)
def log_softmax(m: Maker, kind: str) -> Operator:
    output = m.fixed(1 / 16)
    output.zero_point += 127
    return Operator(kind, [m.signal((2000, m.size(2, 20)), m.size(1, 20))], [output])


@recipe("L2_NORMALIZATION", BYTES)
def l2_normalization(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((100, m.size(2, 60)))], [m.fixed(1 / 128)], "L2Norm")


@recipe("LOCAL_RESPONSE_NORMALIZATION", (FLOAT,))
def local_response(m: Maker, kind: str) -> Operator:
    # LiteRT's reference kernel leaves out a window's last channel, unlike its other kernel and TensorFlow.
    options = {"radius": 7, "bias": 1.5, "alpha": 0.3, "beta": 0.7}
    return Operator(kind, [m.signal(m.shape(4))], [m.signal()], "LocalResponseNormalization", options)


@recipe("QUANTIZE", ALL)
def quantize(m: Maker, kind: str) -> Operator:
    targets = {FLOAT: ALL[1:], INT16: (INT8, INT16)}.get(m.dtype, (INT8, UINT8))
    return Operator(kind, [m.signal((4096,))], [m.signal(dtype=str(m.random.choice(targets)))])


@recipe("DEQUANTIZE", ALL[1:])
@recipe("CAST", (INT8, UINT8, INT32, "bool"))
def to_float(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((300,))], [Tensor(FLOAT)])


@recipe("FAKE_QUANT", (FLOAT,))
def fake_quantize(m: Maker, kind: str) -> Operator:
    options = {"min": -m.random.uniform(0.1, 1), "max": m.random.uniform(0.1, 1), "numBits": m.size(2, 8)}
    return Operator(kind, [m.signal((300,))], [m.signal()], "FakeQuant", options)


@recipe("MEAN SUM REDUCE_MAX REDUCE_MIN", (*ALL, INT32))
@recipe("REDUCE_PROD", SIGNED)
@recipe("REDUCE_ANY REDUCE_ALL", ("bool",))
def reduction(m: Maker, kind: str) -> Operator:
    data = m.signal(m.shape(4), 1)
    axes = [m.size(-4, 3) for _ in range(1 if kind == "REDUCE_PROD" else m.size(1, 2))]
    output = like(data) if kind.startswith("REDUCE_M") or m.flag() else m.signal(reach=2)
    return Operator(kind, [data, constant(axes)], [output], "Reducer", {"keepDims": m.flag()})


@recipe("ARG_MAX ARG_MIN", (*BYTES, INT32))
def arg_extreme(m: Maker, kind: str) -> Operator:
    inputs = [m.signal(m.shape(3)), constant([m.size(-3, 2)])]
    return Operator(kind, inputs, [Tensor(INT32)], kind.title().replace("_", ""), {"outputType": 2})


@recipe("TOPK_V2", (FLOAT, INT8, INT32))
def top_k(m: Maker, kind: str) -> Operator:
    data = m.signal((5, 40))
    return Operator(kind, [data, constant(m.size())], [like(data), Tensor(INT32)])


@recipe("CUMSUM", (FLOAT, INT32))
def cumulative_sum(m: Maker, kind: str) -> Operator:
    options = {"exclusive": m.flag(), "reverse": m.flag()}
    return Operator(kind, [m.signal(m.shape(3)), constant(m.size(-3, 2))], [m.signal()], "Cumsum", options)


@recipe("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", ALL)
def resize(m: Maker, kind: str) -> Operator:
    data, mode = m.signal(m.shape(4, 1)), m.size(0, 2)
    options = {"alignCorners": mode == 1, "halfPixelCenters": mode == 2}
    inputs = [data, constant([m.size(1, 20), m.size(1, 20)])]
    return Operator(kind, inputs, [like(data)], kind.title().replace("_", ""), options)


@recipe("STRIDED_SLICE", (FLOAT, INT8))
def strided_slice(m: Maker, kind: str) -> Operator:
    data, strides = m.signal(m.shape(4, 5)), [int(m.random.choice([1, 2, -1, -2])) for _ in range(3)]
    begins = [m.size(0, 1) if stride > 0 else -m.size(1, 2) for stride in strides]
    ends = [m.size(3, 9) if stride > 0 else -m.size(4, 9) for stride in strides]
    options = {"beginMask": m.size(0, 7), "endMask": m.size(0, 7)}
    special = m.size(0, 2)
    strides[special], begins[special], ends[special] = 1, 1, 3
    options[str(m.random.choice(["shrinkAxisMask", "newAxisMask", "ellipsisMask"]))] = 1 << special
    return Operator(kind, [data, *map(constant, (begins, ends, strides))], [like(data)], "StridedSlice", options)


@recipe("SLICE TRANSPOSE TILE PAD MIRROR_PAD REVERSE_V2 GATHER GATHER_ND BROADCAST_TO", (FLOAT, INT8))
@recipe("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND SPACE_TO_DEPTH DEPTH_TO_SPACE EXPAND_DIMS MATRIX_DIAG", (FLOAT, INT8))
def movement(m: Maker, kind: str) -> Operator:
    data = m.signal((6, 4, 6, 8))
    margins = m.random.integers(0, 4, (4, 2))
    operands, options_type, options = {
        "SLICE": ([[1, 0, 2, 3], [2, -1, 3, -1]], "", {}),
        "TRANSPOSE": ([m.random.permutation(4)], "", {}),
        "TILE": ([m.random.integers(1, 3, 4)], "", {}),
        "PAD": ([margins], "", {}),
        "MIRROR_PAD": ([margins], "MirrorPad", {"mode": m.size(0, 1)}),
        "REVERSE_V2": ([[m.size(0, 3)]], "", {}),
        "GATHER": ([m.random.integers(0, 4, (6, 2))], "Gather", {"axis": m.size(1, 3), "batchDims": m.size(0, 1)}),
        "GATHER_ND": ([m.random.integers(0, 4, (5, m.size(1, 4)))], "", {}),
        "BROADCAST_TO": ([[2, 6, 4, 6, 8]], "", {}),
        "SPACE_TO_BATCH_ND": ([[2, 3], [[1, 3], [2, 1]]], "", {}),
        "BATCH_TO_SPACE_ND": ([[2, 3], margins[:2]], "", {}),
        "SPACE_TO_DEPTH": ([], "SpaceToDepth", {"blockSize": 2}),
        "DEPTH_TO_SPACE": ([], "DepthToSpace", {"blockSize": 2}),
        "EXPAND_DIMS": ([m.size(-5, 4)], "", {}),
        "MATRIX_DIAG": ([], "", {}),
    }[kind]
    if kind == "MATRIX_DIAG":
        data.zero_point = 0
    return Operator(kind, [data, *map(constant, operands)], [like(data)], options_type, options)


@recipe("CONCATENATION PACK", BYTES)
def join(m: Maker, kind: str) -> Operator:
    data = m.signal(m.shape(3))
    other = m.signal(data.shape) if (kind, m.dtype) == ("CONCATENATION", UINT8) else data
    return Operator(kind, [data, other], [like(data)], kind.title(), {"axis": m.size(-3, 2), "valuesCount": 2})


@recipe("SELECT SELECT_V2", (FLOAT, INT8))
def select(m: Maker, kind: str) -> Operator:
    data = m.signal((5, 5, 5))
    return Operator(kind, [Tensor("bool", (5,) * int(m.random.choice([1, 3]))), data, data], [like(data)])


@recipe("ONE_HOT", (FLOAT,))
def one_hot(m: Maker, kind: str) -> Operator:
    inputs = [Tensor(INT32, (4, 5)), constant(3), constant(2, FLOAT), constant(-1, FLOAT)]
    return Operator(kind, inputs, [m.signal()], "OneHot", {"axis": m.size(-1, 2)})


@recipe("SCATTER_ND", (FLOAT,))
def scatter(m: Maker, kind: str) -> Operator:
    return Operator(kind, [Tensor(INT32, (9, 2)), m.signal((9, 3)), constant([4, 5, 3])], [m.signal()])


@recipe("DYNAMIC_UPDATE_SLICE", (FLOAT,))
def update_slice(m: Maker, kind: str) -> Operator:
    return Operator(kind, [m.signal((5, 6)), m.signal((3, 4)), Tensor(INT32, (2,))], [m.signal()])


@recipe("SEGMENT_SUM", (FLOAT, INT32))
@recipe("UNSORTED_SEGMENT_SUM UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN", (FLOAT, INT32))
def segments(m: Maker, kind: str) -> Operator:
    operands = [[0, 0, 1, 2, 2, 2]] if kind == "SEGMENT_SUM" else [m.random.integers(-1, 4, 6), [5]]
    return Operator(kind, [m.signal((6, 3)), *map(constant, operands)], [m.signal()])


@recipe("UNIQUE", (INT8, INT32))
def unique(m: Maker, kind: str) -> Operator:
    data = m.signal((50,))
    return Operator(kind, [data], [like(data), Tensor(INT32)], "Unique")


@recipe("RFFT2D", (FLOAT,))
def fourier(m: Maker, kind: str) -> Operator:
    return Operator(
        kind, [m.signal((2, 6, 12)), constant([2 ** m.size(1, 3), 2 ** m.size(2, 4)])], [Tensor("complex64")]
    )


@recipe("UNIDIRECTIONAL_SEQUENCE_LSTM LSTM", (FLOAT, INT8))
def lstm(m: Maker, kind: str) -> Operator:
    is_integer, time_major, cells = m.dtype == INT8, m.flag(), 16
    couples, peeps, normalizes, projects = (m.flag() for _ in range(4))
    # With fewer outputs than cells, LiteRT's integer kernel applies only some of the peepholes.
    outputs = 8 if projects and not (peeps and is_integer) else cells
    data = m.signal((3, 7) if kind == "LSTM" else (6, 3, 7) if time_major else (3, 6, 7), 1)

    def vector(dtype: str, count: int = cells) -> Tensor:
        return m.filled(Tensor(dtype, (count,), 2**-15) if is_integer else Tensor(FLOAT, (count,)), 20000)

    def gates(make: Callable[[], Tensor], count: int = 4, present: bool = True) -> list[Tensor | None]:
        return [make() if present and (gate or not couples) else None for gate in range(count)]

    state = replace(m.signal((3, outputs), 1), is_variable=True)
    cell = Tensor(INT16 if is_integer else FLOAT, (3, cells), 2.0**-11 if is_integer else None, is_variable=True)
    inputs = [data, *gates(lambda: m.weights((cells, 7))), *gates(lambda: m.weights((cells, outputs)))]
    inputs += gates(lambda: vector(INT16), 3, peeps) + gates(lambda: vector(INT32))
    inputs += [m.weights((outputs, cells)), vector(INT32, outputs)] if projects else [None, None]
    inputs += [state, cell, *gates(lambda: vector(INT16), 4, normalizes)]
    inner = [*(m.signal((0,), 8, INT16) for _ in range(4)), m.signal((0,), 1)] if is_integer else []
    options = {"fusedActivationFunction": 4, "cellClip": m.size(0, 2), "timeMajor": time_major}
    options_type = "LSTM" if kind == "LSTM" else "UnidirectionalSequenceLSTM"
    return Operator(kind, inputs, [replace(like(state), is_variable=False)], options_type, options, inner)


@recipe("UNIDIRECTIONAL_SEQUENCE_RNN", (FLOAT,))
def rnn(m: Maker, kind: str) -> Operator:
    inputs = [m.signal((4, 4, 7)), m.weights((5, 7)), m.weights((5, 5)), m.weights((5,))]
    inputs.append(Tensor(FLOAT, (4, 5), is_variable=True))
    options = {"timeMajor": m.flag(), "fusedActivationFunction": m.size(0, 4)}
    return Operator(kind, inputs, [m.signal()], "SequenceRNN", options)


@recipe("SVDF", (FLOAT, INT8))
def svdf(m: Maker, kind: str) -> Operator:
    wide = FLOAT if m.dtype == FLOAT else INT16
    state, times = replace(m.signal((2, 60), 8, wide), is_variable=True), m.filled(m.signal((12, 5), 1, wide), 9000)
    inputs = [m.signal((2, 7)), m.weights((12, 7)), times, m.bias(state, times, 6), state]
    return Operator(kind, inputs, [m.signal(reach=1)], "SVDF", {"rank": 2, "fusedActivationFunction": 1})


@recipe("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", (FLOAT,))
def suppression(m: Maker, kind: str) -> Operator:
    inputs = [m.signal((40, 4)), m.signal((40,)), constant(20), constant(0.3, FLOAT), constant(0, FLOAT)]
    if kind.endswith("4"):
        return Operator(kind, inputs, [Tensor(INT32), Tensor(INT32)])
    return Operator(kind, [*inputs, constant(0, FLOAT)], [Tensor(INT32), Tensor(FLOAT), Tensor(INT32)])


@recipe("TFLite_Detection_PostProcess", (FLOAT,))
def detection(m: Maker, kind: str) -> Operator:
    options = {"max_detections": 6, "max_classes_per_detection": 1, "num_classes": 4, "use_regular_nms": m.flag()}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.3}
    options |= {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    inputs = [m.signal((1, 90, 4)), m.signal((1, 90, 5)), constant(m.random.uniform(0.1, 0.9, (90, 4)), FLOAT)]
    return Operator(kind, inputs, [Tensor(FLOAT)] * 4, custom_options=bytes(flexbuffers.Dumps(options)))
