"""Recipes for arithmetic, reductions and data movement. Each lists the operators and types that it serves."""

from dataclasses import replace

import numpy as np
from operator_maker import ALL, BYTES, FLOAT, INT8, INT16, INT32, SIGNED, UINT8, Maker, like, recipe
from operator_models import Operator, Tensor, constant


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
