"""Makes a temporary checkout's code run, although the installed packages point at the work tree."""
from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from typing import Any

TOP = os.environ.get("SOONER_TOP", "")
WORK_TREE = os.environ.get("SOONER_WORK_TREE", "")  # only set in a checkout


def in_checkout(path: str) -> str:
    """The checkout's counterpart of a path in the work tree, else the path itself."""
    real = os.path.realpath(path)
    if not (real + "/").startswith(WORK_TREE + "/") or (real + "/").startswith(TOP + "/"):
        return path
    counterpart = TOP + real[len(WORK_TREE):]
    is_own = os.path.exists(counterpart) and os.path.realpath(counterpart) != real
    return counterpart if is_own else path


class CheckoutFinder:
    """Corrects the other finders, such as the one that an editable install adds."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later: list[Any] = sys.meta_path[sys.meta_path.index(self) + 1:]
        specs = (finder.find_spec(name, path, target) for finder in later
                 if hasattr(finder, "find_spec"))
        spec: ModuleSpec | None = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and in_checkout(spec.origin) != spec.origin:
            return spec_from_file_location(name, in_checkout(spec.origin))
        return spec


def redirect_imports() -> None:
    sys.path[:] = map(in_checkout, sys.path)
    sys.meta_path.insert(0, CheckoutFinder())


def refuse_work_tree_code() -> None:
    """An import hook that comes before ours can still lead to the work tree."""
    for module in list(sys.modules.values()) if WORK_TREE else []:
        path = getattr(module, "__dict__", {}).get("__file__")
        if (isinstance(path, str) and os.path.dirname(path) != os.path.dirname(__file__)
                and in_checkout(path) != path):
            sys.exit(f"{path} was imported in place of the checkout's copy; "
                     "put its folder, relative to the top, in PYTHONPATH")
