"""`passlens run` against the TOSA reference model, on operators from the TOSA project's own test generator."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from runtimes import TOSA_TOOLS
from tool import passlens

TOLERANCE = {"float16": 1e-2, "float32": 1e-4}
GENERATOR = """--tosa-version 1.0 --profile all --no-special-tests --tensor-dim-range 3,9 --fp-values-range=-2,2
    --max-batch-size 2 --max-conv-padding 1 --max-conv-stride 2 --max-conv-dilation 2 --max-pooling-kernel 3
    --max-resize-output-dim 40 --extension tosa-ext-int16 tosa-ext-int4 tosa-ext-doubleround tosa-ext-controlflow
    tosa-ext-fft --test-selection-criteria default --maximum-tests 3"""
GROUPS = {
    "layers": "conv2d depthwise_conv2d transpose_conv2d conv3d matmul avg_pool2d max_pool2d resize fft2d rfft2d",
    "arithmetic": "add sub mul intdiv pow maximum minimum abs negate ceil floor exp log sin cos reciprocal rsqrt",
    "activations": "clamp erf sigmoid tanh table cast rescale",
    "bits": "bitwise_and bitwise_or bitwise_xor bitwise_not clz arithmetic_right_shift logical_left_shift",
    "logic": "logical_right_shift logical_and logical_or logical_xor logical_not select equal greater greater_equal",
    "reductions": "argmax reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum",
    "movement": "concat pad reshape reverse slice tile transpose gather scatter identity",
    "control": "cond_if_const cond_if_binary while_loop",
}


def generate(operators: str, folder: Path) -> list[Path]:
    library = TOSA_TOOLS.parent / "tosa_reference_model" / "libtosa_reference_generate_lib.so"
    command = [Path(sys.executable).parent / "tosa_verif_build_tests", "-o", folder, "--generate-lib-path", library]
    subprocess.run([*command, "--filter", f"({operators.replace(' ', '|')})$", *GENERATOR.split()], check=True)
    return sorted(path.parent for path in folder.rglob("desc.json"))


def run_reference(case: Path, description: dict[str, list[str]]) -> list[np.ndarray]:
    subprocess.run(
        [TOSA_TOOLS / "tosa_reference_model", "--test_desc", case / "desc.json"], check=True, env={"PATH": ""}
    )
    return [np.load(case / file) for file in description["ofm_file"]]


def compare(case: Path) -> None:
    description = json.loads((case / "desc.json").read_text())
    files = [case / file for file in description["ifm_file"]]
    inputs = [f"--input={name}={file}" for name, file in zip(description["ifm_name"], files, strict=True)]
    passlens("run", case / "test.tosa", *inputs, "-o", case)
    for number, expected in enumerate(run_reference(case, description)):
        actual = np.load(case / f"output_{number}.npy")
        if expected.dtype.kind == "f":
            share = TOLERANCE[actual.dtype.name]
            allowed = share * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
            np.testing.assert_allclose(actual, expected, share, allowed, err_msg=case.name)
        else:
            np.testing.assert_array_equal(actual, expected.astype(actual.dtype), case.name)


@pytest.mark.parametrize("group", GROUPS)
def test_kernels_agree_with_the_reference_model(group: str, tmp_path: Path) -> None:
    cases = generate(GROUPS[group], tmp_path)
    assert len(cases) >= len(GROUPS[group].split())
    for case in cases:
        compare(case)
