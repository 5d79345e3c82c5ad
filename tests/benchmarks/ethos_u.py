"""Print the table of docs/ethos-u.md: Vela's own figures before and after the ethos-u pipeline."""

import statistics
from pathlib import Path

from common import SCRATCH, models_in, parser_for, passlens, passlens_json, print_header, print_row
from vela_runtime import Figures, compile_with_vela, system_options


def optimized(model: Path, target: str, *options: str) -> Figures:
    result = SCRATCH / "result.tflite"
    passlens(
        "optimize", model, "-o", result, "--pipeline", "ethos-u", "--target", target, *system_options(target), *options
    )
    return compile_with_vela(result, target)


def gives_the_npu_work(model: Path, target: str) -> bool:
    """Whether it is not yet compiled, and has a layer that the NPU runs or can be made to."""
    result = SCRATCH / "result.tflite"
    passlens("optimize", model, "-o", result, "--pipeline", "ethos-u", "--target", target, "--allow", "interface")
    estimate = passlens_json("estimate", result, "--target", target)
    return estimate["macs"] > 0 and not any(name in passlens("info", result) for name in ("ethos-u", "edgetpu"))


def change(before: int, after: int) -> str:
    return f"{after / before - 1:+.1%}" if before and after != before else ""


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--target", default="ethos-u55-128")
    arguments = parser.parse_args()
    target = arguments.target
    ratios, whole = [], []
    print_header("Model", "Cycles before", "After", "Change", "SRAM", "Flash", "CPU operators")
    for model in models_in(arguments.paths):
        if not gives_the_npu_work(model, target):
            continue
        before = compile_with_vela(model, target)
        after, free = optimized(model, target), optimized(model, target, "--allow", "interface")
        counts = [len(figures.cpu_outputs) for figures in (before, after, free)]
        whole.append([count == 0 for count in counts])
        ratios += [after.cycles / before.cycles] if before.cycles else []
        print_row(
            model.stem,
            f"{before.cycles:,}",
            f"{after.cycles:,}",
            change(before.cycles, after.cycles),
            change(before.sram_bytes, after.sram_bytes),
            change(before.flash_bytes, after.flash_bytes),
            " / ".join(map(str, counts)) if any(counts) else "",
        )
    if ratios:
        totals = " / ".join(str(sum(column)) for column in zip(*whole, strict=True))
        print(f"\nCycles: {statistics.geometric_mean(ratios):.3f} of the original's, as a geometric mean.")
        print(f"Wholly on the NPU: {totals} of {len(whole)}.")


if __name__ == "__main__":
    main()
