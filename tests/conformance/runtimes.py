"""The real runtimes. Some models abort them, so each call has a process of its own."""

import contextlib
import itertools
import json
import multiprocessing
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from micro_runtime import AMPLE_BYTES, run_on_micro
from tool import info
from vela_runtime import compile_with_vela

TOSA_TOOLS = Path(distribution("tosa-tools").locate_file("tosa_tools/bin"))
CALLS = 3  # on one interpreter, so that state carries over

Values = list[np.ndarray]


class Refused(Exception):
    """A runtime would not run a model."""


@contextlib.contextmanager
def skipping_if_refused() -> Iterator[None]:
    """An original that a runtime cannot run says nothing about its export."""
    try:
        yield
    except Refused as error:
        pytest.skip(f"the original does not run: {error}")


def _in_child(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        try:
            return pool.submit(function, *arguments).result()
        except Exception as error:
            raise Refused(str(error)[:300]) from error


def _run_tool(*command: object, **options: Any) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace", check=False, **options)
    if done.returncode:
        raise Refused((done.stdout + done.stderr)[-600:])


def _interpreter(model: Path, keep_all: bool = False) -> Interpreter:
    interpreter = Interpreter(
        str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF, experimental_preserve_all_tensors=keep_all
    )
    interpreter.allocate_tensors()
    return interpreter


def _seeded(port: dict[str, Any], random: np.random.Generator) -> np.ndarray:
    """Noise on a wave, since deep models ignore noise alone. Integers without a scale are taken for indices."""
    kind, shape = np.dtype(port["dtype"]), port["shape"]
    wave = np.sin(np.linspace(0, random.uniform(5, 50), shape.prod())).reshape(shape)
    values = (wave + random.uniform(-1, 1, shape)) / 2
    if kind.kind in "iu" and kind.itemsize <= 2:
        return np.asarray(np.iinfo(kind).min + (values + 1) / 2 * (2 ** (8 * kind.itemsize) - 1), kind)
    return np.asarray(values if kind.kind in "fc" else values > 0, kind)


def _feeds(model: Path) -> list[Values]:
    random, ports = np.random.default_rng(0), _interpreter(model).get_input_details()
    return [[_seeded(port, random) for port in ports] for _ in range(CALLS)]


def _litert(model: Path, feeds: list[Values], watched: Sequence[int] | None) -> list[Values]:
    interpreter, results = _interpreter(model, watched is not None), []
    for port, value in zip(interpreter.get_input_details(), feeds[0], strict=True):
        if value.shape != tuple(port["shape"]):
            assert -1 in port["shape_signature"] or not port["shape"].size, "its size is fixed"
            interpreter.resize_tensor_input(port["index"], value.shape)
            interpreter.allocate_tensors()
    for feed in feeds:
        for port, value in zip(interpreter.get_input_details(), feed, strict=True):
            interpreter.set_tensor(port["index"], value)
        interpreter.invoke()
        outputs = [port["index"] for port in interpreter.get_output_details()]
        results.append([interpreter.get_tensor(index) for index in (outputs if watched is None else watched)])
    return results


def seeded_feeds(model: Path) -> list[Values]:
    """Inputs for several calls of a .tflite."""
    return _in_child(_feeds, model)


def run_litert(model: Path, feeds: list[Values], watched: Sequence[int] | None = None) -> list[Values]:
    """For each call on the reference kernels, the outputs or else the watched tensors."""
    return _in_child(_litert, model, feeds, watched)


def run_micro(model: Path, arena: int = AMPLE_BYTES) -> Values:
    """The outputs of several calls on TFLite Micro, one after the other."""
    if (run := run_on_micro(model.read_bytes(), arena)) is None:
        raise Refused("TFLite Micro refuses the model or the arena")
    types = itertools.cycle(port["type"] for port in info(model)["subgraphs"][0]["outputs"])
    return [np.frombuffer(output, next(types)) for output in run.outputs]


def vela_cpu_operators(model: Path, target: str) -> int:
    try:
        return len(compile_with_vela(model, target).cpu_outputs)
    except subprocess.CalledProcessError as error:
        raise Refused(error.stdout[-600:]) from error


def flatc(*arguments: object, folder: Path) -> None:
    _run_tool(TOSA_TOOLS / "flatc", *arguments, cwd=folder)


def read_tosa(model: Path) -> Any:
    """A .tosa file as JSON, by the schema in tosa-tools."""
    with tempfile.TemporaryDirectory() as name:
        flatc("--json", "--strict-json", "--defaults-json", TOSA_TOOLS / "tosa.fbs", "--", model, folder=Path(name))
        return json.loads(next(Path(name).iterdir()).read_bytes())


def write_tosa(graph: Any, path: Path) -> Path:
    path.with_suffix(".json").write_text(json.dumps(graph))
    flatc("--binary", TOSA_TOOLS / "tosa.fbs", path.with_suffix(".json"), folder=path.parent)
    return path


def run_tosa(model: Path, inputs: Values) -> Values:
    """The outputs of the TOSA reference model."""
    block = next(region for region in read_tosa(model)["regions"] if region["name"] == "main")["blocks"][0]
    test = {
        "tosa_file": "model.tosa",
        "ifm_name": block["inputs"],
        "ifm_file": [f"in{index}.npy" for index in range(len(inputs))],
        "ofm_name": block["outputs"],
        "ofm_file": [f"out{index}.npy" for index in range(len(block["outputs"]))],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.tosa").symlink_to(model)
        Path(folder, "test.json").write_text(json.dumps(test))
        for file, value in zip(test["ifm_file"], inputs, strict=True):
            np.save(Path(folder, file), value)
        # With no PATH, it cannot start a debugger when it fails.
        _run_tool(TOSA_TOOLS / "tosa_reference_model", "--test_desc", Path(folder, "test.json"), env={"PATH": ""})
        return [np.load(Path(folder, file)) for file in test["ofm_file"]]


def assert_same(expected: Values, actual: Values, tolerance: float = 2e-3) -> None:
    """Integers must be equal. Floats may move by a share of their tensor's largest magnitude."""
    for want, got in zip(expected, actual, strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        if want.dtype.kind in "fc":
            np.testing.assert_allclose(got, want, 0, tolerance * np.abs(want[np.isfinite(want)]).max(initial=0))
        else:
            np.testing.assert_array_equal(got, want)


def assert_same_calls(expected: list[Values], actual: list[Values], tolerance: float = 2e-3) -> None:
    for want, got in zip(expected, actual, strict=True):
        assert_same(want, got, tolerance)
