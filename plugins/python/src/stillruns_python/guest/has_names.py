"""Exit with status 0 if each `module:name` argument can be imported."""

import importlib
import sys

for argument in sys.argv[1:]:
    module, name = argument.split(":")
    if not hasattr(importlib.import_module(module), name):
        importlib.import_module(module + "." + name)
