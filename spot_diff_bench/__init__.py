"""Spot-Diff Bench: how precisely does a vision-language model see?

The public names are listed in `__init__.pyi`. Each loads on first use, so that the command line starts
quickly.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("spot-diff-bench")
    return _load(name)
