"""Compile a model with Vela and read its figures."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_edge_litert import schema_py_generated as schema

SYSTEMS = {"u55": "Ethos_U55_High_End_Embedded", "u65": "Ethos_U65_High_End", "u85": "Ethos_U85_SYS_DRAM_Mid"}


@dataclass(frozen=True)
class Figures:
    cycles: int
    sram_bytes: int
    flash_bytes: int
    cpu_outputs: list[str]
    """The name of the first result of each operator that the main subgraph leaves on the CPU."""


def system_options(target: str) -> list[str]:
    """Options, the same for Vela and Passlens, under which every activation is in SRAM."""
    return ["--system-config", SYSTEMS[target.split("-")[1]], "--memory-mode", "Shared_Sram"]


def compile_with_vela(model: Path, target: str, options: Sequence[str] = ()) -> Figures:
    """Raise subprocess.CalledProcessError if Vela refuses the model."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("vela"), model, "--accelerator-config", target]
        command += ["--config", "Arm/vela.ini", *system_options(target), *options, "--output-dir", folder]
        subprocess.run(command, check=True, capture_output=True)
        with next(Path(folder).glob("*_summary_*.csv")).open(newline="") as file:
            summary = next(csv.DictReader(file))
        compiled = next(Path(folder).glob("*.tflite"), None)
        cpu_outputs = _cpu_outputs(compiled) if compiled else []

    def size(*memories: str) -> int:
        return round(1024 * sum(float(summary[f"{memory}_memory_used"]) for memory in memories))

    cycles = round(float(summary["cycles_total"]))
    return Figures(cycles, size("sram"), size("dram", "on_chip_flash", "off_chip_flash"), cpu_outputs)


def _cpu_outputs(compiled: Path) -> list[str]:
    model = schema.ModelT.InitFromPackedBuf(compiled.read_bytes())
    main = model.subgraphs[0]
    names = []
    for operator in main.operators:
        if model.operatorCodes[operator.opcodeIndex].customCode != b"ethos-u":
            has_output = operator.outputs is not None and len(operator.outputs) > 0
            name = main.tensors[operator.outputs[0]].name if has_output else None
            names.append("" if name in (None, b"<unnamed>") else name.decode(errors="replace"))
    return names
