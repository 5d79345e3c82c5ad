"""The evaluator beside LiteRT's reference kernels: processor time of one inference on one thread."""

import re
import subprocess
import time
import timeit
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from common import SCRATCH, models_in, parser_for, passlens, print_header, print_row

REPEATS = 5


def evaluator_ms(model: Path) -> float:
    """As `passlens run` reports it: without reading the file, but with every allocation."""
    reports = (passlens("run", model, "--seed", 1, "-o", SCRATCH) for _ in range(REPEATS))
    return min(float(re.findall(r"ran in ([\d.]+) ms", report)[-1]) for report in reports)


def compare(model: Path) -> tuple[float, float, str]:
    ours = evaluator_ms(model)
    litert = Interpreter(str(model), num_threads=1, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    litert.allocate_tensors()

    def invoke() -> None:
        for number, port in enumerate(litert.get_input_details()):
            litert.set_tensor(port["index"], np.load(SCRATCH / f"input_{number}.npy"))
        litert.invoke()

    invoke()
    gaps = [
        np.abs(litert.get_tensor(port["index"]).astype(float) - np.load(SCRATCH / f"output_{number}.npy"))
        for number, port in enumerate(litert.get_output_details())
    ]
    largest = max(gap.max(initial=0) for gap in gaps)
    return (
        ours,
        1000 * min(timeit.repeat(invoke, timer=time.process_time, repeat=REPEATS, number=1)),
        f"{largest:.2g}" if largest else "none",
    )


def main() -> None:
    print_header("Model", "Passlens, ms", "LiteRT reference, ms", "Speed-up", "Largest difference")
    for model in models_in(parser_for(__doc__).parse_args().paths):
        try:
            ours, theirs, difference = compare(model)
        except (subprocess.CalledProcessError, RuntimeError, ValueError):
            print_row(model.stem, "", "", "", "one of them cannot run it")
        else:
            print_row(model.stem, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / max(ours, 0.01):.1f}x", difference)


if __name__ == "__main__":
    main()
