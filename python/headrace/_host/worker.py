"""A worker process's entry point. It is run as a script, by an interpreter that may not have Headrace installed.

Over its standard input the engine hands it sockets, one for each request that it wants to have in progress at once.
"""

import importlib.util
import os
import sys


def adopt_packages() -> None:
    """Imports `headrace` and `nifiapi` from beside this file, and nothing else from there."""
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != os.path.realpath(here)]
    for name in ("headrace", "nifiapi"):
        file = os.path.join(os.path.dirname(os.path.dirname(here)), name, "__init__.py")
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


# `multiprocessing` runs this file again under the second name, in the processes that a processor spawns.
if __name__ in ("__main__", "__mp_main__"):
    adopt_packages()

if __name__ == "__main__":
    from headrace._host.serving import main

    main()
