#!/usr/bin/env python3
"""Print what the default pipeline does to each .tflite model of a folder, as a Markdown table.

Times are the least CPU time of one inference on LiteRT's default path (XNNPACK, one thread). The two
files take turns, so that both meet the same load.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

PASSLENS = os.environ.get("PASSLENS", "build/passlens")
FEWEST_TURNS = 5
TURN_SECONDS = 0.01


def passlens(*arguments: object) -> str:
    return subprocess.run([PASSLENS, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def operators(model: Path) -> int:
    return sum(graph["operators"] for graph in json.loads(passlens("info", model, "--json"))["subgraphs"])


def prepared(model: Path) -> Interpreter:
    interpreter = Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    random = np.random.default_rng(0)
    for port in interpreter.get_input_details():
        kind = np.dtype(port["dtype"])
        is_signal = kind.kind == "f" or kind.itemsize <= 2
        value = random.uniform(0, 1 if kind.kind == "f" else 100, port["shape"]) if is_signal else np.ones(port["shape"])
        interpreter.set_tensor(port["index"], value.astype(kind))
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


def timed(models: list[Path], seconds: float) -> list[float] | None:
    """In a child, since LiteRT crashes on some models. None if it cannot run one of them."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return child.submit(race, models, seconds).result()
        except (BrokenProcessPool, RuntimeError, ValueError):
            return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*", help="only models whose name holds one of these")
    parser.add_argument("--seconds", type=float, default=2, help="time spent on measuring each model")
    arguments = parser.parse_args()

    print("| Model | Operators | Bytes | LiteRT ms | Speed-up |\n|---|--:|--:|--:|--:|")
    unchanged = []
    with tempfile.TemporaryDirectory() as scratch:
        for model in sorted(arguments.folder.glob("*.tflite")):
            if arguments.words and not any(word in model.name for word in arguments.words):
                continue
            result, report = Path(scratch, model.name), Path(scratch, "report.json")
            passlens("optimize", model, "-o", result, "--report", report)
            steps = json.loads(report.read_text())["steps"]
            if not any(step["rewrites"] for step in steps if step["pass"] != "merge-duplicate-constants"):
                unchanged.append(model.stem)
                continue
            times = timed([model, result], arguments.seconds)
            speed = f"{times[0] * 1e3:.3g} → {times[1] * 1e3:.3g} | {times[0] / times[1]:.2f}" if times else "not run | "
            sizes = f"{model.stat().st_size:,} → {result.stat().st_size:,}"
            print(f"| {model.stem} | {operators(model)} → {operators(result)} | {sizes} | {speed} |", flush=True)
    print(f"\nNo operator changes in {len(unchanged)} models: {', '.join(unchanged)}.")


if __name__ == "__main__":
    main()
