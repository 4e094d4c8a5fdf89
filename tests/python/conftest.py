import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import brook

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("BROOK_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

KERNELS = Path(__file__).with_name("kernels.br")


@pytest.fixture(scope="session")
def m():
    return brook.load(KERNELS)


@pytest.fixture
def script(tmp_path):
    """Runs a text in a new interpreter, after `m` has been loaded, and gives what it printed."""

    def run(text, status=0, **variables):
        path = tmp_path / "script.py"
        start = f"import brook, numpy as np\nm = brook.load({str(KERNELS)!r})\n"
        path.write_text(start + textwrap.dedent(text))
        environment = {**os.environ, **variables}
        result = subprocess.run(
            [sys.executable, path], capture_output=True, text=True, env=environment, timeout=240
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run
