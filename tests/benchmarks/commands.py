"""Print the tables of docs/speed.md: each command beside its peer, and how time grows with the graph."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from big_graphs import FAMILIES, make_graph
from common import PASSLENS, SCRATCH, best_seconds, models_in, parser_for, passlens_json, print_header, print_row
from netron_timing import netron_seconds
from vela_runtime import compile_with_vela, system_options

TARGET = "ethos-u55-128"
NETRON_PATIENCE = 45


def commands_for(model: Path) -> dict[str, list[object]]:
    result = SCRATCH / f"result of {model.name}"
    return {
        "info": ["info", model],
        "draw": ["draw", model, "-o", SCRATCH / "result.svg"],
        "estimate": ["estimate", model, "--target", TARGET, *system_options(TARGET)],
        "optimize": ["optimize", model, "-o", result],
        "diff": ["diff", model, result],
        "verify": ["verify", model, result],
        "run": ["run", model, "-o", SCRATCH / "values"],
        "extract": ["extract", model, "-o", SCRATCH / "part.tflite", "--outputs", result_name(model)],
    }


def result_name(model: Path) -> str:
    """The result of the operator in the middle of the graph."""
    operators = passlens_json("estimate", model, "--target", TARGET)["operators"]
    return operators[len(operators) // 2]["output"]


def seconds_of(arguments: list[object], repeats: int = 3) -> float | None:
    """None if Passlens refuses the model."""
    statuses = []
    command = [PASSLENS, *map(str, arguments)]
    seconds = best_seconds(lambda: statuses.append(subprocess.run(command, capture_output=True).returncode), repeats)
    return seconds if statuses[0] in (0, 1) else None


def milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1000 * seconds:,.0f}"


@contextlib.contextmanager
def display() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        try:
            yield
        finally:
            del os.environ["DISPLAY"]
            server.terminate()


def print_commands(models: list[Path]) -> None:
    print_header("Milliseconds", *commands_for(models[0]))
    for model in models:
        print_row(model.stem, *(milliseconds(seconds_of(command)) for command in commands_for(model).values()))


def print_peers(models: list[Path]) -> None:
    print_header("Milliseconds", "Window", "Netron", "Times faster", "estimate", "Vela", "Times faster")
    with display():
        for model in models:
            window = seconds_of([model, "--screenshot", SCRATCH / "window.bmp"], 5)
            netron = netron_seconds(model, NETRON_PATIENCE)
            over = "" if netron else "over "
            netron = netron or NETRON_PATIENCE
            cells = [milliseconds(window), over + milliseconds(netron), f"{over}{netron / window:.1f}"]
            if any(
                entry["placement"] == "npu" for entry in passlens_json(*commands_for(model)["estimate"])["operators"]
            ):
                ours = seconds_of(commands_for(model)["estimate"], 5)
                vela = best_seconds(lambda model=model: compile_with_vela(model, TARGET))
                cells += [milliseconds(ours), milliseconds(vela), f"{vela / ours:.0f}"]
            print_row(model.stem, *cells, *["-"] * (6 - len(cells)))


def generated(family: str, operators: int) -> Path:
    path = SCRATCH / f"{family}_{operators}.tflite"
    make_graph(family, operators, 0, path)
    return path


def print_growth() -> None:
    for number, family in enumerate(FAMILIES):
        small, large = (commands_for(generated(family, operators)) for operators in (10_000, 100_000))
        if number == 0:
            print_header("Seconds at 100,000 operators (times 10,000)", *large)
        pairs = [(seconds_of(small[name]), seconds_of(large[name], 1)) for name in large]
        print_row(family, *(f"{b:.2f} ({b / a:.0f})" if a and b else "-" for a, b in pairs))


def main() -> None:
    models = models_in(parser_for(__doc__).parse_args().paths)
    print_commands(models)
    print()
    print_peers([*models, generated("transformer", 3000)])
    print()
    print_growth()


if __name__ == "__main__":
    main()
