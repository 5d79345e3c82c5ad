"""How closely `passlens estimate` agrees with Vela, on whole models or on a sweep of single operators."""

import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import SCRATCH, models_in, parser_for, passlens_json, print_header, print_row
from npu_operators import swept_models
from vela_runtime import compile_with_vela, system_options

SETTINGS = (
    "ethos-u55-128",
    "ethos-u65-256",
    "ethos-u85-256",
    "ethos-u55-256 --optimise Size",
    "ethos-u65-512 --memory-mode Dedicated_Sram_384KB",
)


@dataclass(frozen=True)
class Comparison:
    cycle_error: float
    sram_error: float
    operators: int
    misplaced: int
    speed_up: float


def compare(model: Path, setting: str) -> Comparison | None:
    """None if Vela refuses the model or leaves all of it on the CPU."""
    target, *options = setting.split()
    start = time.perf_counter()
    try:
        vela = compile_with_vela(model, target, options)
    except subprocess.CalledProcessError:
        return None
    middle = time.perf_counter()
    words = system_options(target) + options
    last_of_each = dict(zip(words[::2], words[1::2], strict=True))
    ours = passlens_json("estimate", model, "--target", target, *(w for pair in last_of_each.items() for w in pair))
    speed_up = (middle - start) / (time.perf_counter() - middle)
    if vela.cycles == 0:
        return None
    on_cpu = Counter(entry["output"] for entry in ours["operators"] if entry["placement"] != "npu")
    on_cpu.subtract(vela.cpu_outputs)
    return Comparison(
        abs(ours["cycles"] / vela.cycles - 1),
        abs(ours["sram_bytes"] - vela.sram_bytes) / max(vela.sram_bytes, 1),
        len(ours["operators"]),
        sum(map(abs, on_cpu.values())),
        speed_up,
    )


def spread(errors: Sequence[float]) -> str:
    return " / ".join(f"{error:.1%}" for error in np.percentile(errors, [50, 90, 100]))


def print_table(title: str, rows: dict[str, list[Comparison]]) -> None:
    print_header(title, "Models", "Misplaced operators", "Cycles", "SRAM", "Times Vela's speed")
    for name, results in rows.items():
        print_row(
            name,
            len(results),
            f"{sum(r.misplaced for r in results)} of {sum(r.operators for r in results):,}",
            spread([r.cycle_error for r in results]),
            spread([r.sram_error for r in results]),
            f"{np.median([r.speed_up for r in results]):.0f}",
        )
    print("\nErrors are the median / 90th percentile / worst.")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sweep", action="store_true", help="generated single operators instead of the models")
    parser.add_argument("--setting", action="append", help="a target and Vela's options, as one argument")
    arguments = parser.parse_args()
    models = models_in(arguments.paths) + models_in(arguments.paths, ".tosa")
    if arguments.sweep:
        models = []
        for name, content in swept_models():
            models.append(SCRATCH / f"{name}.tflite")
            models[-1].write_bytes(content)

    rows = defaultdict(list)
    for setting in arguments.setting or SETTINGS:
        for model in models:
            if result := compare(model, setting):
                rows[model.name.split("-")[0] if arguments.sweep else f"`{setting}`"].append(result)
    print_table("Operator" if arguments.sweep else "Setting", rows)


if __name__ == "__main__":
    main()
