"""What every check can use. A failure is one line, since a done check shows it to the model."""

import importlib
import json
import os
import subprocess
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.getcwd())


def need(holds, complaint):
    if not holds:
        sys.exit(complaint)


def text(path):
    need(os.path.isfile(path), f"{path} does not exist.")
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def rows(path):
    return [line.strip() for line in text(path).splitlines() if line.strip()]


def unchanged(path, content):
    need(text(path) == content, f"{path} has changed, and must stay as it was.")


def gives(module, expression, wanted):
    try:
        got = eval(expression, vars(importlib.import_module(module)))
    # Not only Exception: code that exits with 0 must not pass.
    except BaseException as error:
        sys.exit(f"{expression} in {module}.py raised {type(error).__name__}: {error}")
    need(got == wanted, f"{expression} in {module}.py gave {got!r}, and should give {wanted!r}.")


def prints(command, wanted):
    program = sys.executable if command[0] == "python3" else command[0]
    done = subprocess.run([program, *command[1:]], capture_output=True, text=True, timeout=10)
    shown = " ".join(command)
    errors = [line for line in done.stderr.splitlines() if "Error" in line]
    need(done.returncode == 0, f"{shown} failed: {errors[-1] if errors else done.stderr}")
    need(done.stdout.strip() == wanted, f"{shown} printed {done.stdout.strip()!r}, and should print {wanted!r}.")
