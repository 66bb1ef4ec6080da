"""Pickles the user's code for a worker that cannot read their files."""

import sys
from pathlib import Path
from types import ModuleType


def pickled_for_elsewhere(value: object) -> bytes:
    """Modules under the working folder go along. Installed ones are expected to be there."""
    import cloudpickle

    local = [module for name, module in list(sys.modules.items()) if _is_local(name, module)]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:  # A module may hold what cannot be pickled, yet be on the workers too.
        pass
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)
    return bytes(cloudpickle.dumps(value))


def _is_local(name: str, module: object) -> bool:
    if not isinstance(module, ModuleType) or name.startswith(("seedtui", "__")):
        return False
    file = Path(vars(module).get("__file__") or "/")
    is_installed = "site-packages" in file.parts or file.is_relative_to(sys.base_prefix)
    is_source = file.suffix == ".py" and vars(module).get("__name__") == name
    return is_source and file.is_relative_to(Path.cwd()) and not is_installed
