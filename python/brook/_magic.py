"""The cell magic %%brook."""

from __future__ import annotations

import shlex
import sys
import warnings
from typing import Any

from ._errors import CompileWarning
from ._module import compile


def load_ipython_extension(shell: Any) -> None:
    """Serves `%load_ext brook`. In IPython, `import brook` does the same."""

    def brook(line: str, cell: str) -> None:
        """%%brook [NAME] [OPTIONS OF BRCC]

        Compiles the cell. Its kernels and structs become variables, or else its module does.
        """
        words = shlex.split(line)
        name = words.pop(0) if words and words[0].isidentifier() else None
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CompileWarning)
            # The magic's own line is the first.
            module = compile("\n" + cell, options=words, name="<cell>")
        for warning in caught:
            print(warning.message, file=sys.stderr)
        members = {name: module} if name else vars(module)
        shell.push({key: value for key, value in members.items() if key.isidentifier()})

    shell.register_magic_function(brook, "cell")


def register_if_interactive() -> None:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell is not None:
        load_ipython_extension(shell)
