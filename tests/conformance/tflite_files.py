"""Reading and making .tflite files with LiteRT's own schema."""

import inspect
import re
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

UNIONS = {"builtinOptions": schema.BuiltinOptions, "builtinOptions2": schema.BuiltinOptions2}


def items(vector: Any) -> list[Any]:
    return [] if vector is None else list(vector)


def members(enumeration: type) -> dict[str, int]:
    return {name: value for name, value in vars(enumeration).items() if isinstance(value, int)}


def load(path: Path) -> schema.ModelT:
    return schema.ModelT.InitFromPackedBuf(path.read_bytes())


def save(model: schema.ModelT, path: Path) -> Path:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())
    return path


def _plain(value: Any) -> Any:
    """Tables as dictionaries, without what is empty or absent."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not (isinstance(value, dict) or hasattr(value, "__dict__")):
        return value
    fields = {name: _plain(item) for name, item in (value if isinstance(value, dict) else vars(value)).items()}
    return {name: item for name, item in fields.items() if item not in (None, b"", [])}


def content(path: Path) -> Any:
    """Every field of a file, apart from how buffers and operator codes are numbered and stored."""
    raw, model = path.read_bytes(), load(path)

    def stored(inline: Any, offset: int, size: int) -> bytes:
        return raw[offset : offset + size] if offset > 1 else b"" if inline is None else bytes(inline)

    buffers = [stored(buffer.data, buffer.offset, buffer.size) for buffer in items(model.buffers)] or [b""]
    model.metadataBuffer = [buffers[index] for index in items(model.metadataBuffer)]
    for entry in items(model.metadata):
        entry.buffer = buffers[entry.buffer]
    for graph in model.subgraphs:
        for tensor in items(graph.tensors):
            tensor.buffer = buffers[tensor.buffer]
            tensor.quantization = tensor.quantization or schema.QuantizationParametersT()
        for op in items(graph.operators):
            code = model.operatorCodes[op.opcodeIndex]
            op.opcodeIndex = [max(code.builtinCode, code.deprecatedBuiltinCode), code.customCode or b"", code.version]
            op.customOptions = stored(op.customOptions, op.largeCustomOptionsOffset, op.largeCustomOptionsSize)
            op.largeCustomOptionsOffset = op.largeCustomOptionsSize = None
    model.buffers = model.operatorCodes = None
    return _plain(model)


def filled(table: type) -> Any:
    """A flat table with no field at its default. Whatever could name a subgraph names subgraph 1."""
    record = table()
    for name, default in vars(record).items():
        stated = re.search(rf"self\.{name} = \w+  # type: (.*)", inspect.getsource(table.__init__))[1]
        if "List" in stated:
            value = [1, 1] if re.search("(?i)subgraph|computations", name) else [1, 0, 1]
        elif "str" in stated:
            value = name.encode()
        else:
            value = {"bool": not default, "float": -0.375, "int": default + 1}[stated]
        setattr(record, name, value)
    return record


def _operators() -> list[schema.OperatorT]:
    """Every table of options, and every operator code. They need not suit each other in order to be kept."""
    operators = [schema.OperatorT(opcodeIndex=code) for code in members(schema.BuiltinOperator).values()]
    for field, union in UNIONS.items():
        for name, number in list(members(union).items())[1:]:
            op = schema.OperatorT(opcodeIndex=schema.BuiltinOperator.CUSTOM)
            setattr(op, field, filled(getattr(schema, f"{name}T")))
            setattr(op, f"{field}Type", number)
            operators.append(op)
    for op in operators:
        op.inputs, op.intermediates, op.mutatingVariableInputs = [0, -1], [1], [False, True]
        op.customOptions, op.customOptionsFormat, op.debugMetadataIndex = [1, 2, 3], 1, 4
    return operators


def _tensors() -> list[schema.TensorT]:
    tensors = [schema.TensorT(shape=[1, 2], shapeSignature=[-1, 2], name=b"in\xff\nput", hasRank=True)]
    tensors += [schema.TensorT(shape=[1], type=code, buffer=1) for code in [*members(schema.TensorType).values(), 99]]
    tensors += [
        schema.TensorT(shape=[-1, 3]),
        schema.TensorT(shape=[2], shapeSignature=[2], isVariable=True),
        schema.TensorT(shape=[2], shapeSignature=[5, -1], externalBuffer=1),
        schema.TensorT(variantTensors=[filled(schema.VariantSubTypeT)]),
    ]
    for name, number in list(members(schema.QuantizationDetails).items())[1:]:
        details = filled(getattr(schema, f"{name}T"))
        tensors.append(
            schema.TensorT(quantization=schema.QuantizationParametersT([-1], [1], [0.5], [3], number, details, 2))
        )
    for name, number in list(members(schema.SparseIndexVector).items())[1:]:
        indices = filled(getattr(schema, f"{name}T"))
        dimensions = [
            schema.DimensionMetadataT(0, 2),
            schema.DimensionMetadataT(1, 0, number, indices, number, indices),
        ]
        tensors.append(
            schema.TensorT(shape=[2, 2], buffer=1, sparsity=schema.SparsityParametersT([0, 1], [1], dimensions))
        )
    return tensors


def model_with_every_field() -> schema.ModelT:
    codes = members(schema.BuiltinOperator).values()
    port = [schema.TensorMapT(b"port", 0)]
    return schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(min(code, 127), b"name", 1 + code % 3, code) for code in codes],
        subgraphs=[
            schema.SubGraphT(_tensors(), [0], [0], _operators(), b"main", 2),
            schema.SubGraphT([schema.TensorT(buffer=1)], [0], [0]),
        ],
        description=b"everything",
        buffers=[schema.BufferT(), schema.BufferT(list(range(17))), schema.BufferT([7])],
        metadataBuffer=[2],
        metadata=[schema.MetadataT(b"notes", 2), schema.MetadataT(b"empty", 0)],
        signatureDefs=[schema.SignatureDefT(port, port, b"key", 1)],
        externalBufferGroups=[filled(schema.ExternalBufferGroupT)],
        externalBuffers=[filled(schema.ExternalBufferT)],
    )
