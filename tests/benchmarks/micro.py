"""Print the table of docs/micro.md: what the micro pipeline does to each model that TFLite Micro runs.

Every size is the runtime's own. Each result runs in exactly the arena that `estimate` states.
"""

import resource
import statistics
import sys
from pathlib import Path

from common import SCRATCH, models_in, parser_for, passlens, print_header, print_row
from micro_runtime import estimate, run_on_micro

COLUMNS = ("Model", "Head, KiB", "Arena, KiB", "Times smaller", "MACs", "File", "Operators", "Outputs", "CPU s")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(model: Path, result: Path, options: list[str]) -> tuple[float, list[float]] | None:
    """Print the model's row; return its gain and the errors of both estimates."""
    before = run_on_micro(model.read_bytes())
    if before is None:
        return None
    start = processor_seconds()
    passlens("optimize", model, "-o", result, "--pipeline", "micro", *options)
    seconds = processor_seconds() - start
    old, new = estimate(model), estimate(result)
    after = run_on_micro(result.read_bytes(), new["arena_bytes"])
    if after is None:
        sys.exit(f"{model.name}: the result does not run in {new['arena_bytes']} bytes")
    print_row(
        model.stem,
        f"{before.head / 1024:,.1f} → {after.head / 1024:,.1f}",
        f"{before.total / 1024:,.1f} → {after.total / 1024:,.1f}",
        f"{before.total / after.total:.2f}",
        f"{new['macs'] / old['macs'] - 1 if old['macs'] else 0:+.1%}",
        f"{result.stat().st_size / model.stat().st_size - 1:+.1%}",
        f"{len(old['operators'])} → {len(new['operators'])}",
        "identical" if before.outputs == after.outputs else "differ",
        f"{seconds:.1f}",
    )
    pairs = ((old, before), (new, after))
    return before.total / after.total, [abs((e["head_bytes"] + e["tail_bytes"]) / r.total - 1) for e, r in pairs]


def main() -> None:
    parser = parser_for(__doc__)
    parser.epilog = "Other options go to `passlens optimize`."
    arguments, options = parser.parse_known_args()
    print_header(*COLUMNS)
    rows = [row for model in models_in(arguments.paths) if (row := measure(model, SCRATCH / "result.tflite", options))]
    if not rows:
        sys.exit("TFLite Micro runs none of these models")
    errors = [error for _, pair in rows for error in pair]
    print(f"\n{statistics.geometric_mean(gain for gain, _ in rows):.2f} times smaller in the geometric mean.")
    print(f"The estimate is off by {statistics.median(errors):.2%} in the median and at most {max(errors):.2%}.")


if __name__ == "__main__":
    main()
