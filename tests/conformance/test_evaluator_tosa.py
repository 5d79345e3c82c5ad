"""`passlens run` against the TOSA reference model, on operators from the TOSA project's own test generator."""

import json
import os
import random
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest

PASSLENS = os.environ.get("PASSLENS", "build/passlens")
TOOLS = Path(distribution("tosa-tools").locate_file("tosa_tools"))
SAMPLES = int(os.environ.get("PASSLENS_SEEDS", "6")) * 2
TOLERANCE = {"float16": 1e-2, "float32": 1e-4}
GENERATOR = """--tosa-version 1.0 --profile all --no-special-tests --tensor-dim-range 3,9 --fp-values-range=-2,2
    --max-batch-size 2 --max-conv-padding 1 --max-conv-stride 2 --max-conv-dilation 2 --max-pooling-kernel 3
    --max-resize-output-dim 40 --extension tosa-ext-int16 tosa-ext-int4 tosa-ext-doubleround tosa-ext-controlflow
    tosa-ext-fft"""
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


def generate(operator: str, folder: Path) -> list[Path]:
    library = TOOLS / "tosa_reference_model" / "libtosa_reference_generate_lib.so"
    command = [Path(sys.executable).parent / "tosa_verif_build_tests", "-o", folder, "--generate-lib-path", library]
    subprocess.run([*command, "--filter", f"^{operator}(_[0-9x]+)?$", *GENERATOR.split()], check=True)
    cases = sorted(path.parent for path in folder.rglob("desc.json"))
    return random.Random(0).sample(cases, min(SAMPLES, len(cases)))


def compare(case: Path) -> None:
    description = json.loads((case / "desc.json").read_text())
    # Without a PATH, the reference model cannot start a debugger when it fails.
    reference = [TOOLS / "bin" / "tosa_reference_model", "--test_desc", case / "desc.json"]
    subprocess.run(reference, check=True, cwd=case, env={"PATH": ""})
    pairs = zip(description["ifm_name"], description["ifm_file"], strict=True)
    inputs = [f"--input={name}={case / file}" for name, file in pairs]
    subprocess.run([PASSLENS, "run", case / "test.tosa", *inputs, "-o", case], check=True)
    for number, file in enumerate(description["ofm_file"]):
        expected, actual = np.load(case / file), np.load(case / f"output_{number}.npy")
        if expected.dtype.kind == "f":
            share = TOLERANCE[actual.dtype.name]
            allowed = share * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
            np.testing.assert_allclose(actual, expected, share, allowed, err_msg=case.name)
        else:
            np.testing.assert_array_equal(actual, expected.astype(actual.dtype), case.name)


@pytest.mark.parametrize("operator", " ".join(GROUPS.values()).split())
def test_kernel_agrees_with_the_reference_model(operator: str, tmp_path: Path) -> None:
    cases = generate(operator, tmp_path)
    assert cases
    for case in cases:
        compare(case)
