#!python
"""The brcc command of the wheel, which runs the program inside the package."""

import importlib.util
import os
import signal
import sys

# Importing the package would load NumPy, which takes longer than most compiles.
package = importlib.util.find_spec("brook")
if package is None or not package.submodule_search_locations:
    sys.exit("brcc: error: the Python package 'brook' is not installed")
program = os.path.join(next(iter(package.submodule_search_locations)), "_prefix", "bin", "brcc")

# Python ignores these, and brcc and the programs that it runs would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
