"""Run every benchmark, and print the tables that the docs hold."""

import os
import subprocess
import sys
from pathlib import Path

from common import PASSLENS, models_in, parser_for

HERE = Path(__file__).parent
SCRIPTS = ("commands", "evaluator", "portable", "micro", "estimates", "estimates --sweep", "ethos_u")
PROGRAMS = ("window_benchmark", "canvas_benchmark")


def run(title: str, *command: object) -> bool:
    print(f"\n## {title}\n", flush=True)
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"} if title in PROGRAMS else None
    return subprocess.run(list(map(str, command)), env=environment).returncode == 0


def main() -> int:
    paths = parser_for(__doc__).parse_args().paths
    results = []
    for script in SCRIPTS:
        name, *options = script.split()
        results.append(run(script, sys.executable, "-B", HERE / f"{name}.py", *options, *paths))
    for program in PROGRAMS:
        results.append(run(program, Path(PASSLENS).with_name(program), *(models_in(paths) if paths else ())))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
