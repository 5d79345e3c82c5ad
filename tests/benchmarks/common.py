"""What the benchmarks share. They use the conformance tests' wrappers of the real runtimes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PASSLENS = os.environ.get("PASSLENS", str(ROOT / "build" / "passlens"))
sys.path.append(str(ROOT / "tests" / "conformance"))

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def passlens(*arguments: object) -> str:
    return subprocess.run([PASSLENS, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def passlens_json(*arguments: object) -> Any:
    return json.loads(passlens(*arguments, "--json"))


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("paths", nargs="*", type=Path, help="models, or folders of them; the samples if none")
    return parser


def models_in(paths: Iterable[Path], suffix: str = ".tflite") -> list[Path]:
    """The named files and those in the named folders, or else the built-in samples."""
    if not paths:
        paths = [SCRATCH / "samples"]
        paths[0].mkdir(exist_ok=True)
        for name in ("float.tflite", "int8.tflite", "tosa.tosa"):
            passlens("sample", Path(name).stem, "-o", paths[0] / f"sample_{name}")
    found = (file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path]))
    return [file for file in found if file.suffix == suffix]


def best_seconds(action: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")
