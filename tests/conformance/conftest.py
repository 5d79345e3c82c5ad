"""Tests that take `tflite_model` or `tosa_model` run on the samples, or on each model in `--models FOLDER`."""

from pathlib import Path

import pytest
from tool import passlens

SAMPLES = {"tflite": ["float", "int8"], "tosa": ["tosa"]}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--models", type=Path, metavar="FOLDER", help="test these models in place of the samples")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    folder = metafunc.config.getoption("models")
    for suffix, samples in SAMPLES.items():
        if f"{suffix}_model" in metafunc.fixturenames:
            models = sorted(p for p in folder.iterdir() if p.suffix.lower() == f".{suffix}") if folder else samples
            metafunc.parametrize(f"{suffix}_model", models, indirect=True, ids=lambda model: Path(model).stem)


def _model(source: Path | str, path: Path) -> Path:
    if isinstance(source, Path):
        return source.resolve()
    passlens("sample", source, "-o", path)
    return path


@pytest.fixture
def tflite_model(request: pytest.FixtureRequest, tmp_path: Path) -> Path:
    return _model(request.param, tmp_path / "sample.tflite")


@pytest.fixture
def tosa_model(request: pytest.FixtureRequest, tmp_path: Path) -> Path:
    return _model(request.param, tmp_path / "sample.tosa")
