"""What `cmake --install` puts in place works without the build folder."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
from tool import BINARY, ROOT

PLUGIN_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Plugin LANGUAGES CXX)
find_package(Passlens REQUIRED)
add_library(plugin MODULE "{}")
target_link_libraries(plugin PRIVATE Passlens::core)
"""


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BINARY.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_main_job(prefix: Path, tmp_path: Path) -> None:
    program, model = prefix / "bin" / "passlens", tmp_path / "model.tflite"
    assert str(BINARY.parent) not in run("ldd", program)
    run(program, "sample", "float", "-o", model)
    run(program, "optimize", model, "-o", model)
    run(program, "draw", model, "-o", tmp_path / "model.svg")
    assert "CONV_2D" in (tmp_path / "model.svg").read_text()


def test_a_plugin_builds_against_it(prefix: Path, tmp_path: Path) -> None:
    (tmp_path / "CMakeLists.txt").write_text(PLUGIN_PROJECT.format(next(ROOT.glob("examples/plugin/*.cpp"))))
    run("cmake", "-G", "Ninja", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    listing = [prefix / "bin" / "passlens", "passes", "--json"]
    own, extended = (json.loads(run(*listing, *more)) for more in ([], ["--plugin", tmp_path / "build/libplugin.so"]))
    assert len(extended["passes"]) > len(own["passes"])


def test_the_man_page_has_the_commands(prefix: Path) -> None:
    page = gzip.decompress((prefix / "share/man/man1/passlens.1.gz").read_bytes()).decode()
    assert ".SS optimize\n" in page
    assert ".TP\n.B \\-\\-budget BYTES\n" in page


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("opt", "optimize"), ("optimize --bud", "--budget"), ("draw --passes none,sink-tr", "none,sink-transpose")],
)
def test_completion(prefix: Path, typed: str, offered: str) -> None:
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _passlens "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/passlens"
    assert run("bash", "-c", script, "bash", completion, prefix / "bin" / "passlens", *typed.split()) == f"{offered}\n"
