"""Has npy-tool load what NumPy wrote, and NumPy load what the tool saved."""

import ctypes
import io
import itertools
import os
import resource
import signal
import stat
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

RELEASED = Path(__file__).parent / "released"

BODY = np.dtype(
    [("at", "f4", (3,)), ("mass", "f8"), ("kind", "i1"), ("history", "i2", (2, 3))],
    align=True,
)
CORNER = np.dtype([("colour", "u1", (4,)), ("weight", "f4")], align=True)
SHAPE = np.dtype(
    [("tag", "i1"), ("corners", CORNER, (3,)), ("body", BODY), ("shade", "u1", (2,)), ("id", "u8")],
    align=True,
)
MEASURE = np.dtype([("größe", "f4"), ("质量", "i4")])
SCALARS = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "float": "f4",
    "double": "f8",
}
VECTORS = {"float3": "f4", "double2": "f8", "uchar4": "u1", "shortfixed2": "u2"}


def numbered(shape, dtype, first=1):
    """An array whose neighbouring numbers differ, with zeros in its padding."""
    array = np.zeros(shape, dtype)
    for i, name in enumerate(array.dtype.names or ()):
        assign(array[name], numbered(array[name].shape, array[name].dtype, first + 10 * i))
    if not array.dtype.names:
        array[...] = (first + 259 * np.arange(array.size)).reshape(shape)
    return array


def assign(target, source):
    """By the fields' names, where NumPy would go by their order."""
    for name in target.dtype.names or ():
        assign(target[name], source[name])
    if not target.dtype.names:
        target[...] = source
    return target


def raw(array):
    """Unlike tobytes(), this keeps the padding."""
    return array.reshape(-1).view("u1").tobytes()


def encoded(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(header, data=b"", version=2):
    text = header.encode()
    return b"\x93NUMPY" + struct.pack("<BBI", version, 0, len(text)) + text + data


def described(descr, shape, data=b""):
    return with_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", data)


class ToolTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="npy é ")))
        self.source, self.saved = self.folder / "in.npy", self.folder / "out.npy"
        self.tool = os.environ["NPY_TOOL"]

    def run_tool(self, action, given=None, **options):
        if given is not None:
            self.source.write_bytes(given if isinstance(given, bytes) else encoded(given))
        command = [self.tool, action, self.source, self.saved]
        return subprocess.run(command, capture_output=True, check=False, **options)

    def check_saved(self, result, expected):
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        saved = np.load(self.saved, max_header_size=1 << 20)
        self.assertEqual((saved.dtype, saved.shape), (expected.dtype, expected.shape))
        self.assertTrue(np.array_equal(saved, expected))

    def check_copy(self, element, given, expected):
        result = self.run_tool(element, given)
        self.check_saved(result, expected)
        extents, data = result.stdout.split(b"\n", 1)
        shape = expected.shape[:-1] if element in VECTORS else expected.shape
        self.assertEqual(tuple(map(int, extents.split())), shape)
        self.assertTrue(data == raw(expected))
        file = self.saved.read_bytes()
        self.assertTrue(file.endswith(data) and (len(file) - len(data)) % 64 == 0)

    def check_refused(self, action, given, *messages, **options):
        result = self.run_tool(action, given, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        for message in messages:
            self.assertIn(message, result.stderr.decode())


class Streams(ToolTest):
    def test_structs_reach_kernels(self):
        bodies = numbered((4, 5), BODY)
        result = self.run_tool("advance", bodies)
        bodies["at"][..., 2] = bodies["at"][..., 0] + bodies["kind"]
        bodies["mass"] = bodies["history"][..., 1, 2]
        self.check_saved(result, bodies)

    def test_bools_enums_and_templates(self):
        flags = np.array([[True, False, True]])
        self.check_copy("bool", flags, flags)
        cell = np.dtype([("heat", "f8"), ("wet", "?"), ("phase", "u1")], align=True)
        cells = np.zeros(2, cell)
        cells["heat"], cells["wet"], cells["phase"] = (1.5, -2), (True, False), (0, 1)
        self.check_copy("Cell<double>", cells, cells)

    def test_a_failure_can_be_caught(self):
        array = numbered((3,), "f4")
        result = self.run_tool("caught", array)
        self.check_saved(result, array)
        self.assertIn(b"float", result.stdout)

    def test_stream_that_no_kernel_has_seen(self):
        self.check_saved(self.run_tool("zeros"), np.zeros((2, 3), BODY))

    def test_views(self):
        for shape in (3, 4, 5, 3), (2, 2, 2, 3), (4, 600, 700, 3):
            array = numbered(shape, "f4")
            self.check_saved(self.run_tool("inside", array), array[1:, 2:, 1:-1])

    def test_files_of_several_pieces(self):
        for element, shape, code in (
            ("int", (5_000_001,), "i4"),
            ("int", (2, 2_500_001), "i4"),
            ("int", (2_500_001, 2), "i4"),
            ("float3", (7, 301, 1003, 3), "f4"),
        ):
            array = numbered(shape, code)
            self.check_copy(element, array, array)
            self.check_copy(element, array.astype(">" + code, order="F"), array)

    def test_empty(self):
        for shape in (0,), (3, 0), (0, 1 << 40):
            self.check_copy("float", np.zeros(shape, "f4"), np.zeros(shape, "f4"))


class Formats(ToolTest):
    def test_types_byte_orders_and_versions(self):
        for (element, code), order, version in itertools.product(
            (SCALARS | VECTORS).items(), "<>", (1, 2, 3)
        ):
            array = numbered((2, int(element[-1]) if element in VECTORS else 5), code)
            self.check_copy(element, encoded(array.astype(order + code), (version, 0)), array)

    def test_shapes_in_both_orders(self):
        shapes = (1,), (7,), (1, 5), (5, 1), (70, 33), (2, 3, 4), (2, 1, 4), (2, 3, 4, 5), (2, 0, 3)
        for shape, order in itertools.product(shapes, "CF"):
            for element, array in (
                ("short", numbered(shape, "i2")),
                ("float3", numbered((*shape, 3), "f4")),
                ("Body", numbered(shape, BODY)),
            ):
                self.check_copy(element, array.copy(order), array)

    def test_no_dimensions(self):
        self.check_copy("double", np.array(2.5), np.array([2.5]))
        self.check_copy("double2", np.array([2.5, 3]), np.array([[2.5, 3]]))

    def test_bits_are_kept(self):
        bits = np.array([0x7FA00001, 0x80000000, 1, 0xFF800000], "u4")
        result = self.run_tool("float", bits.astype(">u4").view(">f4"))
        self.assertTrue(result.stdout.endswith(raw(bits)))
        self.assertEqual(raw(np.load(self.saved)), raw(bits))

    def test_layouts_of_structs(self):
        shapes = numbered((3, 2), SHAPE)
        body = [("history", (">i2", (3,)), (2,)), ("kind", "i1"), ("at", "3f4"), ("mass", ">f8")]
        corner = {"names": ["weight", "colour"], "formats": [">f4", "4u1"], "offsets": [3, 9]}
        shuffled = [
            (('it\'s a "title"\n\\ \x01\u2028', "id"), "u8"),
            ((1.5, "body"), body),
            ("shade", "u1", (2,)),
            ("corners", np.dtype(corner | {"itemsize": 17}), (3,)),
            ("tag", "i1"),
        ]
        for dtype in SHAPE, SHAPE.newbyteorder(), shuffled, np.dtype(shuffled, align=True):
            self.check_copy("scene::Shape", assign(np.zeros((3, 2), dtype), shapes), shapes)

    def test_padding_is_not_copied(self):
        bodies = numbered((3,), BODY)
        dirty = assign(np.full(3 * BODY.itemsize, 0xAB, "u1").view(BODY), bodies)
        self.check_copy("Body", dirty, bodies)

    def test_names_beyond_ascii(self):
        measures = numbered((3,), MEASURE)
        self.check_copy("Measure", encoded(measures, (3, 0)), measures)
        self.assertEqual(self.saved.read_bytes()[6], 3)
        escaped = described(ascii(MEASURE.descr), (3,), raw(measures))
        self.check_copy("Measure", escaped, measures)
        latin1 = encoded(np.zeros(1, [("größe", "f4")]), (1, 0))
        self.check_refused(
            "Measure", latin1, "lacks the field '质量' of Measure, and has ['größe']"
        )

    def test_long_header(self):
        self.check_refused("Wide", np.zeros(1, [("a", "i4")]), "lacks the field 'a_long_name")
        stem = (
            "a_long_name_that_makes_the_header_outgrow_what_the_first_version_can_hold_"
            "which_is_two_bytes_of_length_and_so_needs_the_second_version_of_the_format_"
        )
        wide = numbered((2,), [(f"{stem}{i}", "i4") for i in range(100, 500)])
        self.check_copy("Wide", encoded(wide, (2, 0)), wide)
        self.assertEqual(self.saved.read_bytes()[6], 2)

    def test_python_2(self):
        array = numbered((2, 3), "i4")
        self.check_copy("int", described("u'<i4'", "(2L, 3L)", raw(array)), array)

    def test_first_of_several_arrays(self):
        array = numbered((3,), "i4")
        self.check_copy("int", encoded(array) + encoded(array + 1), array)

    def test_before_main(self):
        labels = numbered((3,), np.dtype([("size", "i4"), ("code", "u1", (2,))], align=True))
        environment = os.environ | {"COPY_EARLY": str(self.folder)}
        self.check_saved(self.run_tool("nothing", labels, env=environment), labels)

    def test_files_of_earlier_releases(self):
        for name, element, expected in (
            ("double", "double", numbered((2, 3), "f8")),
            ("empty", "int", numbered((0, 3), "i4")),
            ("vectors", "float3", numbered((2, 2, 3), "f4")),
            ("structs", "scene::Shape", numbered((2,), SHAPE)),
            ("names", "Measure", numbered((3,), MEASURE)),
        ):
            self.check_copy(element, (RELEASED / f"{name}.npy").read_bytes(), expected)


class Refusals(ToolTest):
    def test_every_truncation(self):
        whole = encoded(numbered((3,), "f4"))
        self.check_refused("float", b"", f"cannot load '{self.source}': the file is empty")
        for size in range(1, len(whole)):
            self.check_refused("float", whole[:size], "the file is truncated")
        self.check_refused("float", whole[:-1], "(3,) needs 12 bytes of data, but it has only 11")

    def test_huge_claims(self):
        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

        for given, message in (
            (described("'<f4'", (1 << 28,)), "needs 1073741824 bytes"),
            (described("'<f4'", (1 << 31, 1 << 31)), "more than 2^63 bytes"),
            (described("'<f4'", (1 << 32, 1 << 32, 0)), "more than 2^63 bytes"),
            (described("'<f4'", (1 << 70,)), "more than 2^63 bytes"),
            (described([("a", "<f8", (1 << 59,)), ("b", "<f8", (1 << 59,))], ()), "than 2^63"),
            (described("'<f4'", (0, 1 << 60)), "an extent is too large"),
            (b"\x93NUMPY\2\0\xff\xff\xff\xff", "may have at most 1048576"),
            (with_header("[" * 500_000), "more than 200 deep"),
        ):
            self.check_refused("float", given, message, preexec_fn=limit_memory)

    def test_other_types(self):
        for element, given, message in (
            ("float", np.zeros(2), "write load<double>, or save a.astype('float32')"),
            ("float3", np.zeros((2, 3), "u2"), "write load<ushort3>"),
            ("int", np.zeros(2, "u4"), "it holds uint32, but int needs int32"),
            ("uchar", np.zeros(2, bool), "write load<bool>"),
            ("float", np.zeros(2, "f2"), "it holds float16"),
            ("double", np.zeros(2, "c8"), "it holds complex64"),
            ("int", np.array(["a"]), "it holds '<U1'"),
            ("long", np.zeros(2, "M8[s]"), "it holds '<M8[s]'"),
            ("float", np.array([{}]), "pickled Python objects"),
            ("Body", np.zeros(1, [("at", "O")]), "pickled Python objects"),
            ("float", np.zeros(1, BODY), "as a struct with the fields ['at', 'mass',"),
            ("Body", np.zeros(1), "Body needs the fields ['at', 'mass',"),
            (
                "float3",
                np.zeros((3, 4), "f4"),
                "shape is (3, 4), but float3 needs a last axis of 3",
            ),
            ("float3", np.zeros((), "f4"), "needs a last axis of 3"),
            ("float", np.zeros((1,) * 5, "f4"), "5 dimensions"),
            ("HostOnly", np.zeros(1, "i4,i4"), "no kernel of the program has it as a parameter"),
        ):
            self.check_refused(element, given, message)

    def test_other_fields(self):
        at, mass, kind, history = [(name, BODY[name]) for name in BODY.names]
        for fields, message in (
            ([at, kind, history], "it lacks the field 'mass' of Body"),
            ([at, ("mass", "f4"), kind, history], "'mass' is float32, but that of Body is float64"),
            ([("at", "4f4"), mass, kind, history], "'at' is float32 of shape (4,), but"),
            ([at, mass, kind, history, ("note", "S3")], "'note' is not in Body"),
        ):
            self.check_refused("Body", np.zeros(1, fields), message)
        no_size = described([("", "|V?"), *MEASURE.descr], (0,)).replace(b"NUMPY\2", b"NUMPY\3")
        self.check_refused("Measure", no_size, "its field '' is not in Measure")
        inner = [(name, "f4,f4" if name == "body" else SHAPE[name]) for name in SHAPE.names]
        self.check_refused("scene::Shape", np.zeros(1, inner), "lacks the field 'body.at'")

    def test_damaged_headers(self):
        archive = io.BytesIO()
        np.savez(archive, a=np.zeros(1))
        for given, message in (
            (archive.getvalue(), ".npz"),
            (b"1,2,3\n4,5,6\n", "not a .npy file"),
            (with_header("{}", version=4), "version 4.0"),
            (with_header("{'descr': '<f4', 'shape': ()}"), "lacks the key 'fortran_order'"),
            (with_header("{'more': 1}"), "unknown key 'more'"),
            (with_header("{'descr': '<f4"), "expected a closing quote"),
            (with_header("{} 1"), "expected its end before '1'"),
            (with_header("{'descr': '<f4', 'fortran_order': 1, 'shape': ()}"), "neither True"),
            (described("'<f4'", (-1,)), "the extent '-1'"),
            (described("'<f4'", "(1)"), "not a tuple"),
            (described([("a", "<f4"), ("a", "<f4")], ()), "two fields are named 'a'"),
        ):
            self.check_refused("float", given, message)

    def test_no_regular_file(self):
        self.check_refused("float", None, "No such file or directory")
        self.source.mkdir()
        self.check_refused("float", None, "Is a directory")
        self.source.rmdir()
        os.mkfifo(self.source)
        self.check_refused("float", None, "a pipe or a device")


class Saving(ToolTest):
    array = numbered((5000,), "f4")

    def setUp(self):
        super().setUp()
        self.saved.write_bytes(b"old")

    def check_untouched(self):
        self.assertEqual((self.folder / "out.npy").read_bytes(), b"old")
        self.assertCountEqual(os.listdir(self.folder), ["in.npy", "out.npy"])

    def test_no_room(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        # Python ignores SIGXFSZ, so the write fails.
        options = {"preexec_fn": limit_files, "restore_signals": False}
        message = f"cannot save '{self.saved}': File too large"
        self.check_refused("float", self.array, message, **options)
        self.check_untouched()
        killed = self.run_tool("float", preexec_fn=limit_files)
        self.assertEqual(killed.returncode, -signal.SIGXFSZ)
        self.assertEqual(self.saved.read_bytes(), b"old")

    def test_no_permission(self):
        def obey_permissions():
            drop_capability, override_permissions = 24, 1
            if os.geteuid() == 0:
                assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0

        for folder_mode, file_mode in (0o777, 0o444), (0o555, 0o666):
            self.saved.chmod(file_mode)
            self.folder.chmod(folder_mode)
            message = f"cannot save '{self.saved}': Permission denied"
            self.check_refused("float", self.array, message, preexec_fn=obey_permissions)
            self.check_untouched()

    def test_stream_with_an_error(self):
        self.check_refused("failed", self.array, "the stream has an error", "pointer is null")
        self.check_untouched()

    def test_no_folder(self):
        self.saved = self.folder / "missing" / "out.npy"
        self.check_refused("float", self.array, "cannot save", "No such file or directory")
        self.saved = self.folder
        self.check_refused("float", self.array, "cannot save", "Is a directory")
        self.check_untouched()

    def test_modes(self):
        self.saved.chmod(0o604)
        self.check_saved(self.run_tool("float", self.array), self.array)
        self.assertEqual(stat.S_IMODE(self.saved.stat().st_mode), 0o604)
        self.saved = self.folder / ("n" * 255)
        self.check_saved(self.run_tool("float", umask=0o027), self.array)
        self.assertEqual(stat.S_IMODE(self.saved.stat().st_mode), 0o640)

    def test_links(self):
        (self.folder / "links").mkdir()
        for name in "out.npy", "new.npy":
            self.saved = self.folder / "links" / name
            self.saved.symlink_to(f"../{name}")
            self.check_saved(self.run_tool("float", self.array), self.array)
            self.assertTrue(self.saved.is_symlink())
        self.saved = self.folder / "loop"
        self.saved.symlink_to("loop")
        self.check_refused("float", None, "Too many levels of symbolic links")

    def test_pipe(self):
        self.saved = self.folder / "pipe"
        os.mkfifo(self.saved)
        with open(os.open(self.saved, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.assertEqual(self.run_tool("float", self.array[:9]).returncode, 0)
            self.assertTrue(np.array_equal(np.load(io.BytesIO(pipe.read())), self.array[:9]))
        self.assertTrue(self.saved.is_fifo())


if __name__ == "__main__":
    unittest.main()
