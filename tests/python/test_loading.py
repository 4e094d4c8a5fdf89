"""Compiling, and the cache of modules."""

import os
import subprocess

import numpy as np
import pytest

import brook

SOURCE = '#include "value.h"\nkernel void k(out int r<>) { r = VALUE; }\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    # The runtime reads its variables once, and so keeps the shared cache of kernels.
    brook.device()
    monkeypatch.setenv("BRT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def runs(monkeypatch):
    """Counts the runs of brcc."""
    commands, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda c, **k: (commands.append(c), run(c, **k))[1])
    return commands


def value_of(module):
    return module.k(np.zeros(1, np.int32))[0]


def test_a_second_load_needs_no_brcc(folder, runs):
    (folder / "k.br").write_text(SOURCE)
    (folder / "value.h").write_text("#include <limits.h>\n#define VALUE 1\n")
    assert value_of(brook.load("k.br")) == value_of(brook.load("k.br")) == 1
    assert value_of(brook.compile(SOURCE)) == value_of(brook.compile(SOURCE)) == 1
    assert len(runs) == 2


def test_a_change_is_noticed_even_with_the_same_size_and_date(folder):
    header, source = folder / "value.h", folder / "k.br"
    for text, value in (SOURCE, 1), (SOURCE, 2), (SOURCE.replace("= V", "=-V"), -2):
        source.write_text(text)
        header.write_text(f"#define VALUE {abs(value)}\n")
        for path in header, source:
            os.utime(path, (1, 1))
        assert value_of(brook.load(source)) == value
    header.unlink()
    with pytest.raises(brook.CompileError):
        brook.load(source)


def test_a_new_header_that_hides_the_old_one_is_noticed(folder):
    for name, value in ("second", 2), ("first", 1):
        (folder / name).mkdir()
        (folder / name / "value.h").write_text(f"#define VALUE {value}\n")
        assert value_of(brook.compile(SOURCE, include_dirs=["first", folder / "second"])) == value


def test_defines():
    source = "kernel void k(out int r<>) { r = VALUE; }"
    for defines in {"VALUE": True}, {"VALUE": None}, {"VALUE": "3 - 2"}, ["VALUE=1"]:
        assert value_of(brook.compile(source, defines=defines)) == 1
    assert value_of(brook.compile(source, defines={"VALUE": 2})) == 2


def test_a_damaged_or_unwritable_cache_only_costs_time(folder, monkeypatch):
    source = "kernel void k(out int r<>) { r = 1; }"
    brook.compile(source)
    (entry,) = (folder / "cache" / "modules").iterdir()
    for damaged in entry.read_bytes()[:-1], b"":
        entry.write_bytes(damaged)
        assert value_of(brook.compile(source)) == 1
    monkeypatch.setenv("BRT_CACHE_DIR", str(entry))
    assert value_of(brook.compile(source)) == 1


def test_the_cache_drops_what_was_used_longest_ago(folder):
    modules = folder / "cache" / "modules"
    modules.mkdir(parents=True)
    for age, name in enumerate(["old", "older"], 1):
        with open(modules / name, "wb") as file:
            file.truncate(40 << 20)
        os.utime(modules / name, (1e9 - age, 1e9 - age))
    brook.compile("")
    assert (modules / "old").exists() and not (modules / "older").exists()


def test_mistakes_come_with_the_diagnostics():
    with pytest.raises(brook.CompileError, match=r"<string>:2:9: error: .*'y'(.|\n)*\^"):
        brook.compile("kernel void k(out int r<>) {\n    r = y; }")
    with pytest.raises(brook.CompileError, match="absent.br"):
        brook.load("absent.br")
    with pytest.raises(brook.Error, match="unknown option"):
        brook.compile("", options=["--nonsense"])


def test_warnings_are_repeated_from_the_cache():
    for _ in range(2):
        with pytest.warns(brook.CompileWarning, match="warning:") as caught:
            brook.compile("kernel void k(float4 v<>, out float r<>) { r = v; }")
        assert caught[0].filename == __file__


@pytest.mark.parametrize("name", ["with space.br", "-dash.br", "run", "caf\udce9 $(x).br"])
def test_a_file_as_people_save_it(folder, name):
    text = b"\xef\xbb\xbf// D\xe9j\xe0 vu\r\n// twice\r\nkernel void k(out int r<>) { r = 1; }\r\n"
    (folder / name).write_bytes(text + b"int main() { return undeclared; }\r\n")
    module = brook.load(name)
    assert value_of(module) == 1
    assert module.k.__doc__.startswith("D\ufffdj\ufffd vu\ntwice\n\nkernel")


def test_no_compiler_is_needed(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    source = """
        #include <float.h>
        #include <limits.h>
        #include <math.h>
        #include <stdint.h>
        #include <stdio.h>
        kernel void k(out int32_t r<>) {
          r = (int)(M_PI * 100) + (FLT_MAX > 1e38f) + UCHAR_MAX + (INFINITY > 0) + (uint8_t)257;
        }
    """
    assert value_of(brook.compile(source)) == 314 + 1 + 255 + 1 + 1
