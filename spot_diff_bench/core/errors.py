"""Failures that we expect. The command line prints them as one message, with no traceback."""

import importlib
from types import ModuleType


class BenchError(Exception):
    """An expected failure. Its message gives the cause and the remedy."""

    exit_code = 2


class InputError(BenchError, ValueError):
    """A file, folder or setting from the user cannot be used."""


class CheckFailed(BenchError):
    """The input was usable, and a check on it failed."""

    exit_code = 1


class MissingExtra(BenchError, ImportError):
    """A feature needs an optional package that is not installed."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional package, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"This needs the '{extra}' extra ({error}). "
            f'Install it from a clone of the repository: pip install ".[{extra}]"'
        ) from error
