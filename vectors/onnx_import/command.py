"""The command line."""

import argparse
import re
import signal
from pathlib import Path

from .importer import Importer, report
from .output import Output
from .sources import search
from .tensor import BadInput, Shape


def named_shape(text: str) -> tuple[str, Shape]:
    name, _, shape = text.rpartition("=")
    if not name or not re.fullmatch(r"[0-9]{1,18}([xX,][0-9]{1,18})*", shape):
        raise argparse.ArgumentTypeError(f"{text!r} is not like input=1x3x224x224")
    return name, tuple(map(int, re.split("[xX,]", shape)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="import-onnx",
        description="Turns ONNX tests into vector folders, and ONNX models into one case line per "
                    "layer. Says why for each that no case expresses, and goes on.",
        epilog="Exit status: 0, or 2 if something could not be read or written.")
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE",
                        help="a model, or a folder to search for models and tests")
    parser.add_argument("--out", type=Path, metavar="DIR",
                        help="where to write; without it, case lines go to standard output")
    parser.add_argument("--force", action="store_true", help="replace earlier results in DIR")
    parser.add_argument("--shape", type=named_shape, action="append", default=[],
                        metavar="INPUT=SHAPE", help="the shape of a model's input; repeatable")
    return parser.parse_args()


def import_all(importer: Importer, sources: list[Path]) -> list[str]:
    """Returns the errors. One bad model does not stop the others."""
    errors: list[str] = []
    for source in sources:
        models = list(search(source, errors)) if source.is_dir() else [source]
        if not models:
            errors.append(f"{source} holds no .onnx file")
        for path in models:
            try:
                importer.import_model(path)
            except (BadInput, OSError) as error:
                errors.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    return errors + [f"--shape {name}: no model without test data has this input"
                     for name in sorted(importer.unused_shapes)]


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that staged files are removed.
    output = Output(arguments.out, arguments.force) if arguments.out else None
    importer = Importer(output, dict(arguments.shape))
    try:
        errors = import_all(importer, arguments.sources)
    except KeyboardInterrupt:
        errors = ["interrupted"]
    for error in errors:
        report(f"import-onnx: {error}")
    report(", ".join(f"{importer.counts[what]} {what}"
                     for what in ("vectors", "case lines", "declined")))
    return 2 if errors else 0
