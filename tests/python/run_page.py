"""Usage: run_page.py PAGE...

Runs the ```python blocks of each page in order, as one program in an empty folder. Each must print
the ```printed block that follows it, or else nothing.
"""

import contextlib
import io
import os
import re
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```printed\n(.*?)^```\n)?", re.M | re.S)


def failures_of(page: Path) -> int:
    text = page.read_text(encoding="utf-8")
    blocks = list(BLOCK.finditer(text))
    if not blocks:
        sys.exit(f"{page} has no example in Python")
    variables = {"__name__": "__main__"}
    failures = 0
    for block in blocks:
        above = text.count("\n", 0, block.start(1))
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile("\n" * above + block[1], str(page), "exec"), variables)
        if printed.getvalue() != (block[2] or ""):
            print(f"{page}:{above}: the example printed\n{printed.getvalue()}")
            failures += 1
    print(f"{page.name}: {len(blocks) - failures} of {len(blocks)} examples are right")
    return failures


if __name__ == "__main__":
    pages = [Path(name).resolve() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(sum(map(failures_of, pages)) != 0 or not pages)
