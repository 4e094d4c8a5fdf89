"""The brcc command of the wheel, which runs the program inside the package.

It lies outside the package, whose import of NumPy takes longer than most compiles.
"""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "brook", "_prefix", "bin", "brcc")
    # Python ignores these, and brcc and the programs that it runs would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
