"""Our account of TFLite Micro, held against the runtime: one operator at a time, and whole models."""

from pathlib import Path

import pytest
from micro_operators import single_operator_models
from micro_runtime import AMPLE_BYTES, Run, estimate, run_on_micro
from tool import optimize

MODELS = dict(single_operator_models())


def run_as_estimated(model: Path) -> Run | None:
    """Run in the arena that the estimate states, and hold the estimate to what happens."""
    expected = estimate(model)
    run = run_on_micro(model.read_bytes(), expected["arena_bytes"] if expected["runs"] else AMPLE_BYTES >> 8)
    assert expected["runs"] == (run is not None)
    assert run is None or (expected["head_bytes"], expected["tail_bytes"]) == (run.head, run.tail)
    return run


def expect_no_worse(model: Path, folder: Path, *options: str) -> None:
    if (before := run_as_estimated(model)) is not None:
        after = run_as_estimated(optimize(model, folder, *options))
        assert after is not None and after.outputs == before.outputs and after.total <= before.total


@pytest.mark.parametrize("name", MODELS)
def test_kernel_is_as_described_and_may_share_bytes(name: str, tmp_path: Path) -> None:
    path = tmp_path / "model.tflite"
    path.write_bytes(MODELS[name])
    expect_no_worse(path, tmp_path, "--passes", "alias-rows")


def test_pipeline_is_exact_in_its_own_arena(tflite_model: Path, tmp_path: Path) -> None:
    if "ethos-u" in estimate(tflite_model)["kernels"]:
        pytest.skip("the host build has no Ethos-U")
    expect_no_worse(tflite_model, tmp_path, "--pipeline", "micro")
