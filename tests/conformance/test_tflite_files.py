"""Reading and writing a .tflite loses nothing, or refuses."""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from ai_edge_litert import schema_py_generated as schema
from runtimes import assert_same, assert_same_calls, flatc, run_litert, run_micro, seeded_feeds
from tflite_files import content, items, load, model_with_every_field, save
from tool import ROOT, info, optimize, passlens, refusal


def written_back(model: Path, folder: Path) -> Path:
    return optimize(model, folder, "--passes", "none")


@pytest.fixture
def sample(tmp_path: Path) -> Path:
    passlens("sample", "int8", "-o", path := tmp_path / "sample.tflite")
    return path


def test_models_are_written_back(tflite_model: Path, tmp_path: Path) -> None:
    if any("cannot be exported" in warning for warning in info(tflite_model)["warnings"]):
        pytest.skip("it is newer than our schema")
    assert content(written_back(tflite_model, tmp_path)) == content(tflite_model)


def test_every_field_is_written_back(tmp_path: Path) -> None:
    model = save(model_with_every_field(), tmp_path / "everything.tflite")
    assert content(written_back(model, tmp_path)) == content(model)


def test_a_zip_keeps_offsets_from_the_start_of_the_file(sample: Path, tmp_path: Path) -> None:
    save(load(sample), sample)  # another writer gives another size
    with zipfile.ZipFile(sample, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("labels.txt", "cat\ndog\n" * 50)
        archive.comment = b"a comment"
    output = written_back(sample, tmp_path)
    raw = output.read_bytes()
    directory = raw.rindex(b"PK\x01\x02")
    assert int.from_bytes(raw[directory + 42 : directory + 46], "little") == raw.rindex(b"PK\x03\x04")
    with zipfile.ZipFile(output) as archive:
        assert (archive.read("labels.txt"), archive.comment) == (b"cat\ndog\n" * 50, b"a comment")
    assert info(output)["attachments"] == [{"name": "labels.txt", "bytes": 400}]


def test_weights_stored_by_offset_stay_so(sample: Path, tmp_path: Path) -> None:
    model, start, weights = load(sample), 1 << 16, b""
    for buffer in model.buffers[1:]:
        buffer.offset, buffer.size = start + len(weights), len(buffer.data)
        weights, buffer.data = weights + bytes(buffer.data), None
    outside = save(model, tmp_path / "outside.tflite")
    outside.write_bytes(outside.read_bytes().ljust(start, b"\0") + weights)

    output, feeds = written_back(outside, tmp_path), seeded_feeds(sample)
    assert content(output) == content(sample)
    assert {buffer.offset % 16 for buffer in load(output).buffers if buffer.size} == {0}
    assert_same_calls(run_litert(sample, feeds), run_litert(output, feeds))
    assert_same(run_micro(sample), run_micro(optimize(outside, tmp_path, "--pipeline", "micro")))


@pytest.mark.parametrize(
    ("table", "anchor"),
    [("Conv2DOptions", r'"Conv2DOptions",\s+builtin_options: {'), ("Tensor", "(?=has_rank:)"), ("Model", "^{")],
)
def test_a_newer_field_opens_but_is_not_exported(table: str, anchor: str, sample: Path, tmp_path: Path) -> None:
    text = (ROOT / "core" / "formats" / "tflite" / "tflite.fbs").read_text()
    (tmp_path / "newer.fbs").write_text(re.sub(rf"(table {table} {{[^}}]*)", r"\1 newer: int;", text))
    flatc("--json", "newer.fbs", "--", sample, folder=tmp_path)
    json = sample.with_suffix(".json")
    json.write_text(re.sub(anchor, r"\g<0> newer: 5, ", json.read_text(), count=1))
    flatc("--binary", "newer.fbs", json, folder=tmp_path)
    assert info(sample)["subgraphs"][0]["operators"] > 0
    assert f"a field of {table} is newer" in refusal("optimize", sample, "-o", tmp_path / "out.tflite")


def with_metadata(sample: Path, name: bytes) -> Path:
    model = load(sample)
    model.buffers += [schema.BufferT([1, 2, 3]), schema.BufferT(), schema.BufferT([4])]
    model.metadata.append(schema.MetadataT(name, len(model.buffers) - 1))
    return save(model, sample)


def test_compressed_weights_keep_their_buffer_numbers(sample: Path, tmp_path: Path) -> None:
    model = with_metadata(sample, b"COMPRESSION_METADATA")
    before, after = ([bytes(items(b.data)) for b in load(m).buffers] for m in (model, written_back(model, tmp_path)))
    assert after == before
    assert "weights are compressed" in refusal("optimize", model, "-o", tmp_path / "out.tflite")


def test_control_edges_go_with_the_order_that_they_describe(sample: Path, tmp_path: Path) -> None:
    model = with_metadata(sample, b"model_control_dependencies")
    assert content(written_back(model, tmp_path)) == content(model)
    assert "model_control_dependencies" in passlens("optimize", model, "-o", model)
    assert [entry["name"] for entry in info(model)["metadata"]] == ["min_runtime_version"]


def test_a_newer_operator_is_kept(sample: Path, tmp_path: Path) -> None:
    model = load(sample)
    model.operatorCodes[0] = schema.OperatorCodeT(127, None, 2, 900)
    assert content(written_back(save(model, sample), tmp_path)) == content(sample)


PRINT_THE_ARRAY = """
#include <stdint.h>
#include <stdio.h>
#include "{}"
static char arena[g_my_model_arena_size];
int main(void) {{
  fwrite(g_my_model_data, 1, g_my_model_size, stdout);
  fprintf(stderr, "%d", (int)sizeof arena);
  return (int)((uintptr_t)g_my_model_data % 16) + arena[0];
}}
"""


@pytest.mark.parametrize(("suffix", "language"), [(".cc", "c++"), (".c", "c"), (".h", "c"), (".H", "c++")])
def test_a_c_array_compiles_and_runs_in_its_arena(suffix: str, language: str, sample: Path, tmp_path: Path) -> None:
    passlens("optimize", sample, "-o", source := tmp_path / f"my model{suffix}", "--passes", "none")
    program = PRINT_THE_ARRAY.format(source).encode()
    subprocess.run(
        ["gcc", "-x", language, "-Wall", "-Werror", "-o", tmp_path / "print", "-"], input=program, check=True
    )
    printed = subprocess.run([tmp_path / "print"], capture_output=True, check=True)
    assert printed.stdout == sample.read_bytes()
    run_micro(sample, arena=int(printed.stderr))
