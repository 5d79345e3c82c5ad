"""`passlens run` against LiteRT's reference kernels, on random operators: integers must be equal."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from operator_cases import RECIPES, make_case
from operator_models import serialize

PASSLENS = os.environ.get("PASSLENS", "build/passlens")
SEEDS = range(int(os.environ.get("PASSLENS_SEEDS", "6")))


def run_on_litert(model: Path, folder: Path) -> list[np.ndarray]:
    interpreter = Interpreter(str(model), num_threads=1, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    for number, port in enumerate(interpreter.get_input_details()):
        interpreter.set_tensor(port["index"], np.load(folder / f"input_{number}.npy"))
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


@pytest.mark.parametrize(("kind", "dtype"), RECIPES)
def test_kernel_agrees_with_litert(kind: str, dtype: str, tmp_path: Path) -> None:
    model = tmp_path / "model.tflite"
    for seed in SEEDS:
        model.write_bytes(serialize(make_case(kind, dtype, seed)))
        command = [PASSLENS, "run", model, "--seed", str(seed), "-o", tmp_path]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        for number, expected in enumerate(run_on_litert(model, tmp_path)):
            actual = np.load(tmp_path / f"output_{number}.npy")
            if expected.dtype.kind in "fc":
                allowed = 1e-5 * np.abs(expected[np.isfinite(expected)]).max(initial=0)
                np.testing.assert_allclose(actual, expected, 1e-5, allowed, err_msg=f"seed {seed}", strict=True)
            else:
                np.testing.assert_array_equal(actual, expected, f"seed {seed}", strict=True)
