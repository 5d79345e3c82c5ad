"""One small model for each operator and element type, to put to TFLite Micro and to our account of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

TYPES = ("float32", "int8", "uint8", "int16", "int32", "int64", "bool")
IMAGE = (1, 4, 6, 8)
UNIT = {"strideW": 1, "strideH": 1}
WINDOW = UNIT | {"filterWidth": 3, "filterHeight": 3}
# Kernels that insist on the quantisation of their result.
FIXED_RANGE = {
    ("SOFTMAX", "int8"): (1 / 256, -128),
    ("LOGISTIC", "int8"): (1 / 256, -128),
    ("LOG_SOFTMAX", "int8"): (1 / 16, 127),
    ("TANH", "int8"): (1 / 128, 0),
    ("L2_NORMALIZATION", "int8"): (1 / 128, 0),
    **{(kind, "int16"): (1 / 32768, 0) for kind in ("SOFTMAX", "LOGISTIC", "TANH")},
}
UNARY = """ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LOG LOGICAL_NOT LOGISTIC LOG_SOFTMAX NEG RELU RELU6 RELU_N1_TO_1
    ROUND RSQRT SIGN SIN SQRT SQUARE TANH ZEROS_LIKE L2_NORMALIZATION LEAKY_RELU"""
BINARY = """ADD ADD_N DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL POW PRELU SQUARED_DIFFERENCE
    SUB"""
COMPARISONS = "EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL"
REDUCTIONS = "MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_ALL REDUCE_ANY REDUCE_PROD"


@dataclass(frozen=True)
class Value:
    """A tensor; a constant if it has data."""

    type: str
    shape: tuple[int, ...]
    data: Any = None
    scale: float = 1 / 16


def ints(*values: Any) -> Value:
    return Value("int32", np.shape(values), values)


def scalar(value: int, dtype: str = "int32") -> Value:
    return Value(dtype, (), value)


def _operators(t: str) -> Iterator[tuple[str, list[Value], list[Value], str, dict[str, Any]]]:
    def of(*shape: int) -> Value:
        return Value(t, shape)

    def weights(*shape: int) -> Value:
        return Value("int8" if t == "int16" else t, shape, 1)

    x, flag = of(*IMAGE), Value("bool", IMAGE)
    bias = Value({"float32": t, "int16": "int64"}.get(t, "int32"), (8,), 1, 1 / 256)
    margins, none = ints((0, 0), (1, 1), (0, 0), (0, 0)), ints((0, 0), (0, 0))
    named = {"ADD": "Add", "SUB": "Sub", "MUL": "Mul", "DIV": "Div", "LEAKY_RELU": "LeakyRelu"}
    for kind in UNARY.split():
        yield kind, [x], [x], named.get(kind, "L2Norm" if kind.startswith("L2") else ""), {}
    for kind in BINARY.split():
        # These kernels take any bytes for booleans, without complaint.
        if t == "bool" or not kind.startswith("LOGICAL"):
            yield kind, [x, x], [x], named.get(kind, ""), {}
    for kind in COMPARISONS.split():
        yield kind, [x, x], [flag], "", {}
    for kind in REDUCTIONS.split():
        yield kind, [x, ints(1, 2)], [of(1, 8)], "Reducer", {}
    for kind in ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"):
        yield kind, [x], [x], "Pool2D", WINDOW
    for kind, options in (("ARG_MAX", "ArgMax"), ("ARG_MIN", "ArgMin")):
        yield kind, [x, ints(3)], [Value("int32", IMAGE[:3])], options, {"outputType": schema.TensorType.INT32}
    for kind, options in (("RESIZE_BILINEAR", "ResizeBilinear"), ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor")):
        yield kind, [x, ints(8, 12)], [of(1, 8, 12, 8)], options, {}
    for kind in ("QUANTIZE", "DEQUANTIZE", "CAST"):
        for result in TYPES:
            yield kind, [x], [Value(result, IMAGE)], "", {}
    yield "SOFTMAX", [x], [x], "Softmax", {"beta": 1.0}
    yield "CONV_2D", [x, weights(8, 3, 3, 8), bias], [x], "Conv2D", UNIT
    yield "DEPTHWISE_CONV_2D", [x, weights(1, 3, 3, 8), bias], [x], "DepthwiseConv2D", UNIT | {"depthMultiplier": 1}
    yield "TRANSPOSE_CONV", [ints(*IMAGE), weights(8, 3, 3, 8), x, bias], [x], "TransposeConv", UNIT
    yield "FULLY_CONNECTED", [x, weights(8, 192), bias], [of(1, 8)], "FullyConnected", {}
    for left, right in ((False, False), (False, True), (True, False)):
        a, b = of(2, 6, 4) if left else of(2, 4, 6), of(2, 8, 6) if right else of(2, 6, 8)
        yield "BATCH_MATMUL", [a, b], [of(2, 4, 8)], "BatchMatMul", {"adjX": left, "adjY": right}
    yield "RESHAPE", [x, ints(1, 192)], [of(1, 192)], "", {}
    yield "SQUEEZE", [x], [of(4, 6, 8)], "Squeeze", {"squeezeDims": [0]}
    yield "EXPAND_DIMS", [x, ints(0)], [of(1, *IMAGE)], "", {}
    yield "SHAPE", [x], [Value("int32", (4,))], "Shape", {"outType": schema.TensorType.INT32}
    yield "TRANSPOSE", [x, ints(0, 2, 1, 3)], [of(1, 6, 4, 8)], "", {}
    yield "CONCATENATION", [x, x], [of(1, 8, 6, 8)], "Concatenation", {"axis": 1}
    yield "CONCATENATION", [x] * 5, [of(1, 20, 6, 8)], "Concatenation", {"axis": 1}
    yield "CONCATENATION", [x] * 11, [of(1, 44, 6, 8)], "Concatenation", {"axis": 1}
    yield "PACK", [x, x], [of(2, *IMAGE)], "Pack", {"valuesCount": 2}
    yield "UNPACK", [of(2, 8)], [of(8), of(8)], "Unpack", {"num": 2}
    yield "SPLIT", [scalar(1), x], [of(1, 2, 6, 8)] * 2, "Split", {"numSplits": 2}
    yield "SPLIT_V", [x, ints(1, 3), scalar(1)], [of(1, 1, 6, 8), of(1, 3, 6, 8)], "SplitV", {"numSplits": 2}
    yield "SLICE", [x, ints(0, 1, 0, 0), ints(1, 2, 6, 8)], [of(1, 2, 6, 8)], "", {}
    bounds = [ints(0, 1, 0, 0), ints(1, 3, 6, 8), ints(1, 1, 1, 1)]
    yield "STRIDED_SLICE", [x, *bounds], [of(1, 2, 6, 8)], "StridedSlice", {}
    yield "PAD", [x, margins], [of(1, 6, 6, 8)], "", {}
    yield "PADV2", [x, margins, scalar(1, t)], [of(1, 6, 6, 8)], "", {}
    yield "MIRROR_PAD", [x, margins], [of(1, 6, 6, 8)], "MirrorPad", {}
    yield "GATHER", [x, ints(0, 1)], [of(1, 2, 6, 8)], "Gather", {"axis": 1}
    yield "GATHER_ND", [of(4, 8), ints((0,), (1,))], [of(2, 8)], "", {}
    yield "EMBEDDING_LOOKUP", [ints(0, 1), of(4, 8)], [of(2, 8)], "", {}
    yield "SPACE_TO_DEPTH", [x], [of(1, 2, 3, 32)], "SpaceToDepth", {"blockSize": 2}
    yield "DEPTH_TO_SPACE", [x], [of(1, 8, 12, 2)], "DepthToSpace", {"blockSize": 2}
    yield "SPACE_TO_BATCH_ND", [x, ints(2, 2), none], [of(4, 2, 3, 8)], "", {}
    yield "BATCH_TO_SPACE_ND", [of(4, 2, 3, 8), ints(2, 2), none], [x], "", {}
    yield "BROADCAST_TO", [of(8), ints(*IMAGE)], [x], "", {}
    yield "BROADCAST_ARGS", [of(2), of(2)], [of(2)], "", {}
    yield "FILL", [ints(*IMAGE), of()], [x], "", {}
    yield "CUMSUM", [x, scalar(1)], [x], "Cumsum", {}
    yield "REVERSE_V2", [x, ints(1)], [x], "", {}
    yield "SELECT_V2", [flag, x, x], [x], "", {}
    yield "TILE", [x, ints(1, 2, 1, 1)], [of(1, 8, 6, 8)], "", {}
    yield "DYNAMIC_UPDATE_SLICE", [x, of(1, 1, 6, 8), ints(0, 1, 0, 0)], [x], "", {}


def _tensor(model: Any, value: Value, name: str, quantized: bool, fixed: tuple[float, int] | None) -> Any:
    tensor = schema.TensorT()
    tensor.name, tensor.shape, tensor.type = name, list(value.shape), getattr(schema.TensorType, value.type.upper())
    if value.data is not None:
        tensor.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(np.full(value.shape, value.data, value.type).tobytes(), np.uint8)
    if quantized:
        scale, zero_point = fixed or (value.scale, 0)
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale, tensor.quantization.zeroPoint = [scale], [zero_point]
    return tensor


def build_model(kind: str, inputs: list[Value], outputs: list[Value], options: str, fields: dict[str, Any]) -> bytes:
    model, graph, operator, code = schema.ModelT(), schema.SubGraphT(), schema.OperatorT(), schema.OperatorCodeT()
    model.version, model.buffers, model.subgraphs, model.operatorCodes = 3, [schema.BufferT()], [graph], [code]
    code.builtinCode = getattr(schema.BuiltinOperator, kind)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    graph.tensors, graph.operators = [], [operator]
    for index, value in enumerate(inputs + outputs):
        is_bias = value.scale != Value.scale and value.type != "float32"
        quantized = is_bias or value.type in ("int8", "uint8", "int16") or "QUANTIZE" in kind and value.type == "int32"
        fixed = FIXED_RANGE.get((kind, value.type)) if index >= len(inputs) else None
        graph.tensors.append(_tensor(model, value, f"t{index}", quantized, fixed))
    operator.inputs = list(range(len(inputs)))
    operator.outputs = graph.outputs = list(range(len(inputs), len(graph.tensors)))
    graph.inputs = [index for index, value in enumerate(inputs) if value.data is None]
    if options:
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
        operator.builtinOptions = getattr(schema, f"{options}OptionsT")()
        vars(operator.builtinOptions).update(fields)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def single_operator_models() -> Iterator[tuple[str, bytes]]:
    """Yield a name such as `CAST-int8-float32-7` and the file's content."""
    for dtype in TYPES:
        for number, (kind, inputs, outputs, options, fields) in enumerate(_operators(dtype)):
            yield f"{kind}-{dtype}-{outputs[0].type}-{number}", build_model(kind, inputs, outputs, options, fields)
