"""Builds .tflite files of one operator, for comparing kernels with LiteRT's."""

from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


@dataclass
class Tensor:
    """A graph input, unless it has data or is a variable. An output's shape is left to the runtimes."""

    dtype: str
    shape: tuple[int, ...] = ()
    scale: Any = None
    zero_point: int = 0
    data: np.ndarray | None = None
    axis: int = 0
    is_variable: bool = False


@dataclass
class Operator:
    kind: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    options_type: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    intermediates: list[Tensor] = field(default_factory=list)
    custom_options: bytes = b""


def constant(values: Any, dtype: str = "int32") -> Tensor:
    data = np.asarray(values, dtype)
    return Tensor(dtype, data.shape, data=data)


def _add_tensor(model: Any, tensor: Tensor | None) -> int:
    if tensor is None:
        return -1
    record = schema.TensorT()
    record.type = getattr(schema.TensorType, tensor.dtype.upper())
    record.shape, record.isVariable = list(tensor.shape), tensor.is_variable
    if tensor.scale is not None:
        record.quantization = schema.QuantizationParametersT()
        record.quantization.scale = np.atleast_1d(tensor.scale).tolist()
        record.quantization.zeroPoint = [tensor.zero_point] * np.size(tensor.scale)
        record.quantization.quantizedDimension = tensor.axis
    if tensor.data is not None:
        record.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(tensor.data.tobytes(), np.uint8)
    model.subgraphs[0].tensors.append(record)
    return len(model.subgraphs[0].tensors) - 1


def _code(kind: str) -> Any:
    code = schema.OperatorCodeT()
    code.builtinCode = getattr(schema.BuiltinOperator, kind, schema.BuiltinOperator.CUSTOM)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    code.version = 2 if kind == "BROADCAST_TO" else 1
    if code.builtinCode == schema.BuiltinOperator.CUSTOM:
        code.customCode = kind
    return code


def serialize(operator: Operator) -> bytes:
    model, graph, record = schema.ModelT(), schema.SubGraphT(), schema.OperatorT()
    model.version, model.buffers, model.subgraphs = 3, [schema.BufferT()], [graph]
    model.operatorCodes, graph.tensors, graph.operators = [_code(operator.kind)], [], [record]
    record.inputs = [_add_tensor(model, tensor) for tensor in operator.inputs]
    record.outputs = graph.outputs = [_add_tensor(model, tensor) for tensor in operator.outputs]
    record.intermediates = [_add_tensor(model, tensor) for tensor in operator.intermediates]
    record.customOptions = list(operator.custom_options) or None
    graph.inputs = [
        index
        for index, tensor in zip(record.inputs, operator.inputs, strict=True)
        if tensor and tensor.data is None and not tensor.is_variable
    ]
    if operator.options_type:
        record.builtinOptionsType = getattr(schema.BuiltinOptions, f"{operator.options_type}Options")
        record.builtinOptions = getattr(schema, f"{operator.options_type}OptionsT")()
        vars(record.builtinOptions).update(operator.options)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
