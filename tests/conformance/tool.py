"""Calling the passlens under test."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PASSLENS", ROOT / "build" / "passlens"))


def call(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, timeout=600, check=False)


def passlens(*arguments: object) -> str:
    """What a command that must succeed prints."""
    done = call(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(*arguments: object) -> str:
    """The one line of a command that must refuse its input."""
    done = call(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    return done.stderr


def info(model: Path) -> Any:
    return json.loads(passlens("info", model, "--json"))


def optimize(model: Path, folder: Path, *options: object) -> Path:
    output = folder / f"optimized{model.suffix}"
    passlens("optimize", model, "-o", output, *options)
    return output
