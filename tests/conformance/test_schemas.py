"""Our statements of the formats agree with the schemas in the installed packages."""

import ast
import re
from pathlib import Path

from ai_edge_litert import schema_py_generated
from runtimes import TOSA_TOOLS, flatc
from tool import ROOT

FORMATS = ROOT / "core" / "formats"


def generated_python(schema: Path, folder: Path) -> str:
    folder.mkdir()
    flatc("--python", "--gen-onefile", schema, folder=folder)
    return next(folder.glob("*_generated.py")).read_text()


def facts(source: str) -> dict[str, str]:
    """Enumerators and accessors, which between them state each name, type, slot and default."""
    found = {}
    for definition in ast.parse(source).body:
        is_object_api = isinstance(definition, ast.ClassDef) and re.fullmatch(r"\w+T", definition.name)
        if isinstance(definition, ast.ClassDef) and not is_object_api:
            for member in definition.body:
                name = member.name if isinstance(member, ast.FunctionDef) else ast.unparse(member.targets[0])
                found[f"{definition.name}.{name}"] = ast.unparse(member)
    return found


def test_tflite(tmp_path: Path) -> None:
    ours = facts(generated_python(FORMATS / "tflite" / "tflite.fbs", tmp_path / "ours"))
    theirs = facts(Path(schema_py_generated.__file__).read_text())
    del ours["SignatureDef.DeprecatedTag"]  # we keep it; their generated code has no accessor for it
    assert len(theirs) > 1000
    assert ours == theirs


def test_tosa(tmp_path: Path) -> None:
    ours = facts(generated_python(FORMATS / "tosa" / "tosa.fbs", tmp_path / "ours"))
    theirs = facts(generated_python(TOSA_TOOLS / "tosa.fbs", tmp_path / "theirs"))
    assert len(theirs) > 500
    assert ours == theirs
