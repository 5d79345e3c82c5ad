"""Our account of TFLite Micro's kernels, held against the runtime on one operator at a time."""

import json
import subprocess
from pathlib import Path

import pytest
from micro_operators import single_operator_models
from micro_runtime import PASSLENS, run_on_micro

MODELS = dict(single_operator_models())


@pytest.mark.parametrize("name", MODELS)
def test_estimate_matches_the_runtime(name: str, tmp_path: Path) -> None:
    path = tmp_path / "model.tflite"
    path.write_bytes(MODELS[name])
    command = [PASSLENS, "estimate", path, "--target", "tflite-micro", "--json"]
    estimate = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    run = run_on_micro(MODELS[name], estimate["arena_bytes"] if estimate["runs"] else 1 << 20)
    assert estimate["runs"] == (run is not None)
    if run is not None:
        assert (estimate["head_bytes"], estimate["tail_bytes"]) == (run.head, run.tail)
