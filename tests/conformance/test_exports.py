"""What the pipelines and `extract` write runs on the real runtimes, and computes the same."""

from pathlib import Path

import pytest
from runtimes import (
    Refused,
    assert_same,
    assert_same_calls,
    run_litert,
    run_micro,
    seeded_feeds,
    skipping_if_refused,
    vela_cpu_operators,
)
from tflite_files import items, load
from tool import call, info, optimize, passlens

TARGET = "ethos-u55-128"


@pytest.mark.parametrize("pipeline", ["portable", "micro", "ethos-u", "gpu", "cpu-acc", "nnc"])
def test_litert_computes_the_same(tflite_model: Path, pipeline: str, tmp_path: Path) -> None:
    with skipping_if_refused():
        expected = run_litert(tflite_model, feeds := seeded_feeds(tflite_model))
    target = ["--target", TARGET] if pipeline == "ethos-u" else []
    assert_same_calls(expected, run_litert(optimize(tflite_model, tmp_path, "--pipeline", pipeline, *target), feeds))


@pytest.mark.parametrize("pipeline", ["portable", "micro"])
def test_micro_computes_the_same(tflite_model: Path, pipeline: str, tmp_path: Path) -> None:
    with skipping_if_refused():
        expected = run_micro(tflite_model)
    assert_same(expected, run_micro(optimize(tflite_model, tmp_path, "--pipeline", pipeline)))


def test_vela_leaves_no_more_to_the_cpu(tflite_model: Path, tmp_path: Path) -> None:
    with skipping_if_refused():
        before = vela_cpu_operators(tflite_model, TARGET)
    output = optimize(tflite_model, tmp_path, "--pipeline", "ethos-u", "--target", TARGET)
    assert vela_cpu_operators(output, TARGET) <= before


@pytest.mark.parametrize(("first", "last"), [(None, 0.5), (0.3, 0.7), (0.6, None)])
def test_a_part_gives_the_values_at_the_cut(
    tflite_model: Path, first: float | None, last: float | None, tmp_path: Path
) -> None:
    graph = load(tflite_model).subgraphs[0]
    flowing, results = set(items(graph.inputs)), []
    for op in items(graph.operators):
        if flowing.intersection(items(op.inputs)):
            flowing.update(items(op.outputs))
            results += items(op.outputs)[:1]
    ends = {"--inputs": first, "--outputs": last}
    options = [f"{flag}=#{results[int(share * len(results))]}" for flag, share in ends.items() if share and results]
    done = call("extract", tflite_model, "-o", part := tmp_path / "part.tflite", *options)
    if any(
        cause in done.stderr for cause in ("no output depends", "no operator lies", "Vela has", "cannot be exported")
    ):
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr

    names, ports = (
        [(tensor.name or b"").decode(errors="replace") for tensor in graph.tensors],
        info(part)["subgraphs"][0],
    )
    if any(names.count(port["name"]) != 1 for port in ports["inputs"] + ports["outputs"]):
        pytest.skip("its tensors cannot be told apart by name")
    inputs, outputs = ([names.index(port["name"]) for port in ports[side]] for side in ("inputs", "outputs"))
    with skipping_if_refused():
        values = run_litert(tflite_model, seeded_feeds(tflite_model), inputs + outputs)
    feeds, expected = [v[: len(inputs)] for v in values], [v[len(inputs) :] for v in values]
    assert_same_calls(expected, run_litert(part, feeds), tolerance=0)


def test_the_sample_fits_a_smaller_arena(tmp_path: Path) -> None:
    """Without this, the tests above would also pass if the pipelines did nothing."""
    passlens("sample", "int8", "-o", model := tmp_path / "sample.tflite")
    arena = 128 << 10
    with pytest.raises(Refused):
        run_micro(model, arena)
    run_micro(optimize(model, tmp_path, "--pipeline", "micro"), arena)
