"""Ask TFLite Micro itself what a model needs and computes. It aborts on some models, so it runs in a child."""

import ctypes
import json
import multiprocessing
import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tflite_micro.python.tflite_micro import runtime
from tool import passlens

AMPLE_BYTES = 256 << 20
M_PERTURB = -6


@dataclass(frozen=True)
class Run:
    head: int
    tail: int
    outputs: list[bytes]

    @property
    def total(self) -> int:
        return self.head + self.tail


def _seeded(shape: list[int], dtype: type, random: np.random.Generator) -> np.ndarray:
    if np.issubdtype(dtype, np.floating):
        return np.asarray(random.uniform(0.1, 1, shape), dtype)
    if np.dtype(dtype).itemsize > 2 or dtype is np.bool_:
        return np.ones(shape, dtype)  # indices and counts
    return np.asarray(random.integers(1, np.iinfo(dtype).max, shape), dtype)


def _run(model: bytes, arena_bytes: int) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        graph = runtime.schema_fb.Model.GetRootAsModel(model, 0).Subgraphs(0)
        if arena_bytes < AMPLE_BYTES:
            # Some kernels read fields that they never set, so zero the arena, as firmware does. A huge one is already.
            ctypes.CDLL(None).mallopt(M_PERTURB, 0xFF)
        interpreter = runtime.Interpreter.from_bytes(model, arena_size=arena_bytes)
        random, outputs = np.random.default_rng(0), []
        for _ in range(2):
            for index in range(graph.InputsLength()):
                port = interpreter.get_input_details(index)
                interpreter.set_input(_seeded(port["shape"], port["dtype"], random), index)
            interpreter.invoke()
            outputs += [interpreter.get_output(index).tobytes() for index in range(graph.OutputsLength())]
        interpreter.print_allocations()
        log.seek(0)
        sizes = dict(re.findall(r"Arena allocation (head|tail) (\d+)", log.read()))
    return Run(int(sizes["head"]), int(sizes["tail"]), outputs)


def run_on_micro(model: bytes, arena_bytes: int = AMPLE_BYTES) -> Run | None:
    """Two calls on seeded inputs, or None if the runtime refuses the model or the arena."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return child.submit(_run, model, arena_bytes).result()
        except (BrokenProcessPool, RuntimeError, ValueError):
            return None


def estimate(model: Path) -> Any:
    """What passlens expects of the runtime."""
    return json.loads(passlens("estimate", model, "--target", "tflite-micro", "--json"))
