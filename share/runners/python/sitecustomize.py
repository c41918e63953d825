"""Python imports this at its start: in the test runner, and in each process that a test starts."""
import os
import sys


def prepare() -> None:
    if "SOONER_WORK_TREE" in os.environ:
        import sooner_checkout
        sooner_checkout.redirect_imports()
    if "SOONER_SUBPROCESSES" in os.environ:
        import sooner_meter
        sooner_meter.measure_subprocess()
    if "SOONER_UNITTEST" in os.environ:
        import sooner_unittest
        sooner_unittest.install()


def import_hidden_namesake() -> None:
    """The system or the project may have a sitecustomize too."""
    from importlib.machinery import PathFinder
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


prepare()
import_hidden_namesake()
