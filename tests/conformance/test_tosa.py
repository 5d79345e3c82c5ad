"""TOSA files are written back whole, and the evaluator and the exports agree with the reference model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from runtimes import Values, assert_same, read_tosa, run_tosa, skipping_if_refused, vela_cpu_operators, write_tosa
from tool import info, optimize, passlens, refusal
from tosa_graphs import GRAPHS, Block, graph

TARGET = "ethos-u85-256"


def content(value: Any) -> Any:
    """An empty vector or string says the same as none."""
    if isinstance(value, dict):
        return {name: content(item) for name, item in value.items() if item not in ("", [])}
    return [content(item) for item in value] if isinstance(value, list) else value


def evaluate(model: Path, folder: Path, seed: int = 0) -> tuple[Values, Values]:
    """Seeded inputs, and what our evaluator makes of them."""
    passlens("run", model, "--seed", seed, "-o", folder)
    ports = info(model)["subgraphs"][0]
    inputs, outputs = (
        [np.load(folder / f"{side}_{n}.npy") for n in range(len(ports[f"{side}s"]))] for side in ("input", "output")
    )
    return inputs, outputs


def assert_written_back(model: Path, folder: Path) -> None:
    assert content(read_tosa(optimize(model, folder, "--passes", "none"))) == content(read_tosa(model))


def assert_evaluator_agrees(model: Path, folder: Path) -> None:
    for seed in range(3):
        inputs, outputs = evaluate(model, folder, seed)
        assert_same(run_tosa(model, inputs), outputs)


def test_models_are_written_back(tosa_model: Path, tmp_path: Path) -> None:
    assert_written_back(tosa_model, tmp_path)
    main = next(region for region in read_tosa(tosa_model)["regions"] if region["name"] == "main")
    assert info(tosa_model)["subgraphs"][0]["operators"] == len(main["blocks"][0]["operators"])


def test_the_evaluator_agrees_on_models(tosa_model: Path, tmp_path: Path) -> None:
    assert_evaluator_agrees(tosa_model, tmp_path)


@pytest.mark.parametrize("make", GRAPHS)
def test_generated_graphs(make: Callable[[], Any], tmp_path: Path) -> None:
    model = write_tosa(make(), tmp_path / "generated.tosa")
    assert_written_back(model, tmp_path)
    assert_evaluator_agrees(model, tmp_path)
    inputs, outputs = evaluate(model, tmp_path)
    assert_same(outputs, run_tosa(optimize(model, tmp_path), inputs))


@pytest.mark.parametrize("options", [[], ["--pipeline", "ethos-u", "--target", TARGET]], ids=["portable", "ethos-u"])
def test_exports_compute_the_same(tosa_model: Path, options: list[str], tmp_path: Path) -> None:
    inputs, _ = evaluate(tosa_model, tmp_path)
    assert_same(run_tosa(tosa_model, inputs), run_tosa(optimize(tosa_model, tmp_path, *options), inputs))


def test_vela_compiles_the_export(tosa_model: Path, tmp_path: Path) -> None:
    with skipping_if_refused():
        vela_cpu_operators(tosa_model, TARGET)
    assert vela_cpu_operators(optimize(tosa_model, tmp_path, "--pipeline", "ethos-u", "--target", TARGET), TARGET) == 0


def test_two_halves_make_the_whole(tmp_path: Path) -> None:
    passlens("sample", "tosa", "-o", model := tmp_path / "sample.tosa")
    passlens("extract", model, "--outputs", "features/1/relu", "-o", front := tmp_path / "front.tosa")
    passlens("extract", model, "--inputs", "features/1/relu", "-o", back := tmp_path / "back.tosa")
    inputs, _ = evaluate(model, tmp_path)
    assert_same(run_tosa(model, inputs), run_tosa(back, run_tosa(front, inputs)))


def test_rare_fields_are_written_back(tmp_path: Path) -> None:
    b = Block()
    state = b.tensor("INT8", [3], variable=True, variable_name="state", data=[1, 2, 3])
    scaled = b.tensor("FP4E2M1", [32], data=[7] * 16, scale_type="FP8UE8M0", scale_data=[127], block_shape=32)
    b.add("CONST", [], [scaled])
    b.add("IDENTITY", [state], [b.tensor("INT8", [3])])
    b.add("IDENTITY", [b.input("INT8", 3)], [state])
    unranked = b.tensor("FP32", [], is_unranked=True)
    b.add("CUSTOM", [scaled, b.input("FP32", -1, 2)], [unranked], operator_name="mine", implementation_attrs=[1, 2])
    b.json["operators"][-1]["location"] = {"text": "model.py:3"}
    model = graph(b.returning(unranked)) | {
        "version": {"_major": 1, "_minor": 1, "_patch": 0, "_draft": True},
        "software_version": {"_major": 2026, "_modifier": "dev"},
        "compatibility": {"min_reader_version": {"_major": 2026, "_minor": 8}, "features": 1},
    }
    assert_written_back(write_tosa(model, tmp_path / "rare.tosa"), tmp_path)


def test_an_older_schema_is_named(tmp_path: Path) -> None:
    old = {"version": {"_major": 0, "_minor": 80, "_patch": 0}}
    assert "TOSA 0.80" in refusal("info", write_tosa(old, tmp_path / "old.tosa"))
