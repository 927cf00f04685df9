"""Compile each file of a list to OUTPUT/N.pyc. It is run isolated, so no package's code runs."""

import py_compile
import sys

with open(sys.argv[1]) as listing:
    for number, source in enumerate(listing.read().splitlines()):
        try:
            py_compile.compile(source, "/stillruns/out/%d.pyc" % number, doraise=True)
        except (py_compile.PyCompileError, OSError):
            pass
