"""Small TOSA graphs, as the JSON of their files, with operators that the sample lacks."""

from collections.abc import Callable
from typing import Any

import numpy as np

TYPES = {"BOOL": "?", "INT8": "i1", "INT16": "i2", "INT32": "i4", "FP32": "f4"}
ATTRIBUTES = {"INTDIV": "IntDiv", "MATMUL": "MatMul", "ARGMAX": "ArgMax"}
PROPAGATE = {"nan_mode": "PROPAGATE"}


class Block:
    def __init__(self, name: str = "main") -> None:
        self.json: Any = {"name": name, "operators": [], "tensors": [], "inputs": [], "outputs": [], "shapes": []}

    def _name(self) -> str:
        return f"{self.json['name']}_{len(self.json['tensors']) + len(self.json['shapes'])}"

    def tensor(self, kind: str, shape: list[int], **fields: Any) -> str:
        self.json["tensors"].append({"name": self._name(), "type": kind, "shape": shape, "variable_name": "", **fields})
        return self.json["tensors"][-1]["name"]

    def input(self, kind: str, *shape: int) -> str:
        self.json["inputs"].append(self.tensor(kind, list(shape)))
        return self.json["inputs"][-1]

    def add(self, op: str, inputs: list[str], outputs: list[str], **options: Any) -> str:
        table = ATTRIBUTES.get(op, op.title().replace("_", "").replace("2D", "2d")) + "Attribute"
        self.json["operators"].append(
            {"op": op, "attribute_type": table, "attribute": options, "inputs": inputs, "outputs": outputs}
        )
        return outputs[0]

    def op(self, op: str, inputs: list[str], kind: str, shape: list[int], **options: Any) -> str:
        return self.add(op, inputs, [self.tensor(kind, shape)], **options)

    def constant(self, kind: str, values: Any) -> str:
        array = np.asarray(values, TYPES[kind])
        return self.add("CONST", [], [self.tensor(kind, list(array.shape), data=list(array.tobytes()))])

    def sizes(self, *values: int) -> str:
        self.json["shapes"].append(
            {"name": self._name(), "rank": len(values), "data": list(np.asarray(values, "i8").tobytes())}
        )
        return self.add("CONST_SHAPE", [], [self.json["shapes"][-1]["name"]])

    def returning(self, *outputs: str) -> "Block":
        self.json["outputs"] = list(outputs)
        return self


def graph(*blocks: Block) -> Any:
    version = {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False}
    return {"version": version, "regions": [{"name": block.json["name"], "blocks": [block.json]} for block in blocks]}


def integer_arithmetic() -> Any:
    b, shape = Block(), [4, 64]
    x = b.op("CAST", [b.input("INT16", *shape)], "INT32", shape)
    y = b.constant("INT32", np.arange(64).reshape(1, 64) % 15 + 1)
    names = "ADD", "SUB", "INTDIV", "BITWISE_AND", "BITWISE_XOR", "LOGICAL_LEFT_SHIFT", "LOGICAL_RIGHT_SHIFT"
    results = [b.op(name, [x, y], "INT32", shape) for name in names]
    results += [b.op(name, [x], "INT32", shape) for name in ("ABS", "CLZ", "BITWISE_NOT")]
    results += [
        b.op("ARITHMETIC_RIGHT_SHIFT", [x, y], "INT32", shape, round=True),
        b.op("MUL", [x, y, b.constant("INT8", [3])], "INT32", shape),
        b.op("MAXIMUM", [x, y], "INT32", shape, **PROPAGATE),
        b.op("SELECT", [b.op("GREATER", [x, y], "BOOL", shape), x, y], "INT32", shape),
        b.op("REDUCE_SUM", [x], "INT32", [4, 1], axis=1),
    ]
    return graph(b.returning(*results))


def quantised_layers() -> Any:
    b, random = Block(), np.random.default_rng(0)
    x, zero, offset = b.input("INT8", 1, 7, 6, 8), b.constant("INT8", [0]), b.constant("INT8", [-5])
    weights, bias = b.constant("INT8", random.integers(-127, 128, (4, 3, 3, 8))), b.constant("INT32", [9, -9, 99, 0])
    window = {"kernel": [3, 2], "stride": [2, 2], "pad": [1, 1, 0, 0]}
    sums = b.op(
        "TRANSPOSE_CONV2D",
        [x, weights, bias, offset, zero],
        "INT32",
        [1, 14, 13, 4],
        out_pad=[0, -1, 0, 0],
        stride=[2, 2],
        acc_type="INT32",
    )
    scaling = [
        b.constant("INT32", random.integers(1 << 30, 1 << 31, 4)),
        b.constant("INT8", [39, 40, 41, 38]),
        b.constant("INT32", [0]),
        offset,
    ]
    results = [
        b.op("RESCALE", [sums, *scaling], "INT8", [1, 14, 13, 4], scale32=True, per_channel=True, rounding_mode=mode)
        for mode in ("SINGLE_ROUND", "DOUBLE_ROUND")
    ]
    rows = b.op("RESHAPE", [x, b.sizes(1, 42, 8)], "INT8", [1, 42, 8])
    results += [
        b.op("AVG_POOL2D", [x, offset, zero], "INT8", [1, 4, 3, 8], acc_type="INT32", **window),
        b.op("MAX_POOL2D", [x], "INT8", [1, 4, 3, 8], **window, **PROPAGATE),
        b.op("TABLE", [x, b.constant("INT8", random.integers(-128, 128, 256))], "INT8", [1, 7, 6, 8]),
        b.op("ARGMAX", [x], "INT32", [1, 7, 6], axis=3, **PROPAGATE),
        b.op(
            "MATMUL",
            [rows, b.constant("INT8", random.integers(-127, 128, (1, 8, 3))), offset, zero],
            "INT32",
            [1, 42, 3],
        ),
        b.op(
            "RESIZE", [x, b.sizes(2, 1, 2, 1), b.sizes(0, 0), b.sizes(0, 0)], "INT32", [1, 13, 11, 8], mode="BILINEAR"
        ),
    ]
    return graph(b.returning(*results))


def floats_and_movement() -> Any:
    b, shape = Block(), [2, 3, 4]
    x = b.input("FP32", *shape)
    results = [b.op(name, [x], "FP32", shape) for name in ("EXP", "SIGMOID", "TANH", "ERF", "FLOOR")]
    results += [
        b.op("REVERSE", [x], "FP32", shape, axis=1),
        b.op("TILE", [x, b.sizes(1, 2, 1)], "FP32", [2, 6, 4]),
        b.op("SLICE", [x, b.sizes(1, 0, 1), b.sizes(1, 2, 3)], "FP32", [1, 2, 3]),
        b.op("PAD", [x, b.sizes(0, 1, 2, 0, 0, 0), b.constant("FP32", [1.5])], "FP32", [3, 5, 4]),
        b.op("CONCAT", [x, results[0]], "FP32", [2, 3, 8], axis=2),
        b.op("GATHER", [x, b.constant("INT32", [[2, 0], [1, 1]])], "FP32", [2, 2, 4]),
    ]
    return graph(b.returning(*results))


def loop() -> Any:
    condition, body, main = Block("condition"), Block("body"), Block()
    count, _ = condition.input("INT32", 1), condition.input("FP32", 4)
    condition.returning(condition.op("GREATER", [condition.constant("INT32", [3]), count], "BOOL", [1]))
    count, x = body.input("INT32", 1), body.input("FP32", 4)
    body.returning(
        body.op("ADD", [count, body.constant("INT32", [1])], "INT32", [1]), body.op("ADD", [x, x], "FP32", [4])
    )
    results = [main.tensor("INT32", [1]), main.tensor("FP32", [4])]
    main.add(
        "WHILE_LOOP",
        [main.constant("INT32", [0]), main.input("FP32", 4)],
        results,
        cond_graph="condition",
        body_graph="body",
    )
    return graph(main.returning(*results), condition, body)


GRAPHS: list[Callable[[], Any]] = [integer_arithmetic, quantised_layers, floats_and_movement, loop]
