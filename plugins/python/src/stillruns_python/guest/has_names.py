"""Exit with status 0 if each `module:name` argument can be imported. `a|b` asks for either."""

import importlib
import sys

for argument in sys.argv[1:]:
    module, names = argument.split(":")
    if not any(hasattr(importlib.import_module(module), name) for name in names.split("|")):
        importlib.import_module(module + "." + names)
