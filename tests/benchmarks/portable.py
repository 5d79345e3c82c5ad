"""Print the table of docs/portable.md: what the default pipeline does to each model.

Times are the least CPU time of one inference on LiteRT's default path (XNNPACK, one thread). The two
files take turns, so that both meet the same load.
"""

import json
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from common import SCRATCH, models_in, parser_for, passlens, passlens_json, print_header, print_row

FEWEST_TURNS = 5
TURN_SECONDS = 0.01


def operators(model: Path) -> int:
    return sum(graph["operators"] for graph in passlens_json("info", model)["subgraphs"])


def prepared(model: Path) -> Interpreter:
    interpreter = Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    random = np.random.default_rng(0)
    for port in interpreter.get_input_details():
        kind = np.dtype(port["dtype"])
        highest = 100 if kind.kind != "f" and kind.itemsize <= 2 else 1
        interpreter.set_tensor(port["index"], np.asarray(random.uniform(0, highest, port["shape"])).astype(kind))
    interpreter.invoke()
    return interpreter


def turn(interpreter: Interpreter, calls: int) -> float:
    started = time.process_time()
    for _ in range(calls):
        interpreter.invoke()
    return (time.process_time() - started) / calls


def race(models: list[Path], seconds: float) -> list[float]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    interpreters = [prepared(model) for model in models]
    once = max(turn(interpreters[0], 1), 1e-6)
    calls = max(1, round(TURN_SECONDS / once))
    turns = max(FEWEST_TURNS, round(seconds / (once * calls * len(models))))
    return np.min([[turn(interpreter, calls) for interpreter in interpreters] for _ in range(turns)], axis=0).tolist()


def speed_cells(models: list[Path], seconds: float) -> tuple[str, str]:
    """Measured in a child, since LiteRT crashes on some models."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            before, after = child.submit(race, models, seconds).result()
        except (BrokenProcessPool, RuntimeError, ValueError):
            return "not run", ""
    return f"{before * 1e3:.3g} → {after * 1e3:.3g}", f"{before / after:.2f}"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="time spent on measuring each model")
    arguments = parser.parse_args()

    print_header("Model", "Operators", "Bytes", "LiteRT, ms", "Times faster")
    unchanged = []
    for model in models_in(arguments.paths):
        result, report = SCRATCH / "portable.tflite", SCRATCH / "report.json"
        passlens("optimize", model, "-o", result, "--report", report)
        steps = json.loads(report.read_text())["steps"]
        if not any(step["rewrites"] for step in steps if step["pass"] != "merge-duplicate-constants"):
            unchanged.append(model.stem)
            continue
        print_row(
            model.stem,
            f"{operators(model)} → {operators(result)}",
            f"{model.stat().st_size:,} → {result.stat().st_size:,}",
            *speed_cells([model, result], arguments.seconds),
        )
    if unchanged:
        print(f"\nAt most duplicate constants go from the other {len(unchanged)}: {', '.join(unchanged)}.")


if __name__ == "__main__":
    main()
