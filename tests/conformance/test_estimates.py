"""Estimates of single operators against Vela's own."""

import json
from pathlib import Path

import pytest
from npu_operators import swept_models
from tool import passlens
from vela_runtime import compile_with_vela, system_options

TARGETS = ("ethos-u55-64", "ethos-u65-512", "ethos-u85-512")
MODELS = [(name, content) for name, content in swept_models() if "-int8-48x48x16-" in name]


@pytest.mark.parametrize("index", range(len(MODELS)), ids=[name for name, _ in MODELS])
def test_cycles_agree_with_vela(index: int, tmp_path: Path) -> None:
    model, target = tmp_path / "model.tflite", TARGETS[index % len(TARGETS)]
    model.write_bytes(MODELS[index][1])
    vela = compile_with_vela(model, target)
    ours = json.loads(passlens("estimate", model, "--target", target, *system_options(target), "--json"))
    assert ours["cpu_operators"] == len(vela.cpu_outputs)
    assert ours["cycles"] == pytest.approx(vela.cycles, rel=0.1)
