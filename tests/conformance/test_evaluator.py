"""`passlens run` against LiteRT's reference kernels, on random operators: integers must be equal."""

import os
from pathlib import Path

import layer_cases  # noqa: F401 (registers its recipes)
import numpy as np
import operator_cases  # noqa: F401
import pytest
from operator_maker import RECIPES, make_case
from operator_models import serialize
from runtimes import CALLS, Values, assert_same, run_litert
from tool import passlens

SEEDS = range(int(os.environ.get("PASSLENS_SEEDS", "6")))


def saved(folder: Path, role: str) -> Values:
    return [np.load(folder / f"{role}_{number}.npy") for number in range(len(list(folder.glob(f"{role}_*.npy"))))]


@pytest.mark.parametrize(("kind", "dtype"), RECIPES)
def test_kernel_agrees_with_litert(kind: str, dtype: str, tmp_path: Path) -> None:
    model = tmp_path / "model.tflite"
    for seed in SEEDS:
        print("seed", seed)
        model.write_bytes(serialize(make_case(kind, dtype, seed)))
        passlens("run", model, "--seed", seed, "--calls", CALLS, "-o", tmp_path)
        assert_same(run_litert(model, [saved(tmp_path, "input")] * CALLS)[-1], saved(tmp_path, "output"), 1e-5)
