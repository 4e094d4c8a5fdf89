"""Threads, signals, forks and exits. Each test has an interpreter of its own."""

import signal

import pytest

# It finds the `turns` that make m.spin take about two seconds over x, on any device.
SLOW = """
import os, signal, threading, time, timeit
x = {x}
m.mixed(m.spin(1, x))
turns = 1
while (seconds := min(timeit.repeat(lambda: m.spin(turns, x).numpy(), number=1, repeat=3))) < 0.03:
    turns *= 2
turns = int(turns * 2 / seconds) + 1

def interrupt_soon():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
"""
# No faster form arrives after that.
STEADY = {"BRT_OPT": "2", "BRT_TUNE": "0"}
STREAM = "brook.asstream(np.arange(64, dtype=np.uint32))"


@pytest.mark.parametrize(
    ("x", "wait"),
    [
        (STREAM, "m.spin(turns, x).numpy()"),
        (STREAM, "m.spin(turns, x), brook.finish()"),
        (STREAM, "m.mixed(m.spin(turns, x))"),
        ("np.ones(70_000, np.uint32)", "m.spin(turns, x.copy(), x.copy())"),
    ],
)
def test_ctrl_c_interrupts_a_wait_and_work_goes_on(script, x, wait):
    text = f"""
earlier = m.add(np.arange(3, dtype=np.int32), 1)
interrupt_soon()
try:
    {wait}
except KeyboardInterrupt:
    # The kernel is still running, so a second wait can be interrupted too.
    interrupt_soon()
    try:
        brook.finish()
    except KeyboardInterrupt:
        print("interrupted")
print(earlier.numpy(), int(m.add(1, 2)))
"""
    assert script(SLOW.format(x=x) + text, **STEADY).stdout == "interrupted\n[1 2 3] 3\n"


@pytest.mark.parametrize("runtime", ["opencl", "cpu"])
def test_ctrl_c_ends_a_program_whose_first_launch_is_long(script, runtime):
    text = """
        import os, signal, threading
        m.add(1, 2)
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
        # It would take hours.
        m.spin(10_000, brook.Stream(1 << 26, np.uint32)).numpy()
    """
    assert "KeyboardInterrupt" in script(text, -signal.SIGINT, BRT_RUNTIME=runtime).stderr


def test_a_handler_runs_during_a_wait_and_cannot_call_back(script):
    text = """
doomed, seen = [m.spin(1, x)], []
def handler(*_):
    doomed.clear()
    try:
        brook.finish()
    except brook.Error as error:
        seen.append(str(error))
signal.signal(signal.SIGINT, handler)
wanted = m.spin(turns // 2, x).numpy()
interrupt_soon()
print((m.spin(turns // 2, x).numpy() == wanted).all(), seen)
"""
    printed = script(SLOW.format(x=STREAM) + text, **STEADY).stdout
    assert printed.startswith("True") and "signal's handler" in printed


def test_other_threads_run_during_a_wait(script):
    text = """
is_waiting, ticks = True, 0
def wait():
    global is_waiting
    m.spin(turns // 2, x).numpy()
    is_waiting = False
threading.Thread(target=wait).start()
while is_waiting:
    ticks += 1
    time.sleep(0.001)
print(ticks)
"""
    assert int(script(SLOW.format(x=STREAM) + text, **STEADY).stdout) > 20


def test_threads_share_kernels_and_one_stream(script):
    text = """
        from concurrent.futures import ThreadPoolExecutor
        shared = brook.Stream((4, 6), np.int32)
        def work(n):
            own = brook.Stream(6, np.int32)
            part = shared[n] if n % 2 else shared[n, ::-1]
            for _ in range(100):
                m.add(own, n, own)
                m.add(part, 1, part)
            return int(own[0])
        print(list(ThreadPoolExecutor(4).map(work, range(4))), (shared.numpy() == 100).all())
    """
    assert script(text).stdout == "[0, 100, 200, 300] True\n"


def test_things_die_in_any_order(script):
    text = """
        import atexit, gc, itertools, sys, threading
        for order in itertools.permutations(range(4)):
            module = brook.compile("struct P { int a; }; kernel void k(out P r<>) { r.a = 7; }")
            stream = module.k(brook.Stream(4, module.P))
            things = [module, module.k, stream, stream[1:]]
            survivor = stream[2:]
            del module, stream
            for index in order:
                things[index] = None
            assert survivor[0]["a"] == 7

        class Late:
            def __del__(self, add=m.add, one=brook.asstream(np.ones(1, np.int32))):
                add(one, one)
        late = Late()
        late.cycle = sys.pending = late, m.add(np.arange(9, dtype=np.int32), 1), m
        atexit.register(lambda: print(int(m.add(1, 2))))
        def forever(s=brook.Stream(9, np.int32)):
            while True:
                m.add(s, s, s).numpy()
        threading.Thread(target=forever, daemon=True).start()
    """
    result = script(text)
    assert (result.stdout, result.stderr) == ("3\n", "")


POOL = """
import multiprocessing, sys
def work(kernel, x):
    return kernel(x, x)
def fresh(n):
    return int(m.add(n, 1))
"""


def test_spawned_processes_take_kernels_and_streams(script):
    text = """
if __name__ == "__main__":
    x = m.add(np.arange(3, dtype=np.int32), 1)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(work, (m.add, x)).numpy())
"""
    assert script(POOL + text).stdout == "[2 4 6]\n"


def test_a_fork_works_before_the_first_stream_and_fails_clearly_after(script):
    text = """
fork = multiprocessing.get_context("fork")
with fork.Pool(2) as pool:
    print(pool.map(fresh, [1, 2]))
kept = m.add(np.arange(3, dtype=np.int32), 1)
def inherited():
    return kept.numpy()
with fork.Pool(1) as pool:
    for call in lambda: pool.apply(fresh, [1]), lambda: pool.apply(inherited):
        try:
            call()
        except brook.Error as error:
            print("use get_context('spawn')" in str(error))
print(kept.numpy())
"""
    assert script(POOL + text).stdout == "[2, 3]\nTrue\nTrue\n[1 2 3]\n"


def test_memory_stays_flat(script):
    text = """
        import os
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        x = brook.Stream(16, np.int32)
        def churn():
            for _ in range(10_000):
                m.add(x, x)
            for _ in range(200):
                brook.compile("kernel void k(int x<>, out int r<>) { r = x; }").k(x[1:]).numpy()
            return resident()
        growth = [churn() for _ in range(8)]
        print(min(b - a for a, b in zip(growth, growth[1:])))
    """
    assert int(script(text).stdout) < 64 << 10


def test_devices_and_the_reference_back_end(script):
    text = """
        first = m.add(np.arange(3, dtype=np.int32), 1)
        opencl = brook.device()
        brook.use_device(brook.devices()[-1])
        second = m.add(first, first)
        print("reference" in brook.device().name)
        brook.use_device(opencl.name)
        print(m.add(first, second).numpy(), brook.device() == opencl)
    """
    assert script(text).stdout == "True\n[3 6 9] True\n"


def test_only_the_reference_back_end_needs_a_compiler(script):
    text = """
        print(int(m.add(1, 2)))
        brook.use_device("reference")
        m.add(1, 2)
    """
    result = script(text, 1, CXX="no-such-compiler")
    assert result.stdout == "3\n" and "cannot find the C++ compiler" in result.stderr


def test_checking_and_verifying(script):
    text = """
        print(m.survey(np.array([-1, 3], np.float32), 2) == (6, 1))
        try:
            m.count([4], 1, np.zeros(4, np.int32))
        except brook.Error as error:
            print(error)
    """
    result = script(text, BRT_CHECK="1", BRT_VERIFY="1")
    assert result.stdout.startswith("True\n") and "bins" in result.stdout


def test_a_wrong_variable_raises(script):
    assert "brook.Error" in script("brook.Stream(1)", 1, BRT_DEVICE="no such device").stderr


def test_calls_fuse(script):
    text = """
        x = brook.asstream(np.ones(1 << 16, np.float32))
        print({float(m.total(m.saxpy(2, m.saxpy(3, x, x), x))) for _ in range(3)})
    """
    result = script(text, BRT_PROFILE="1", BRT_OPT="2")
    assert result.stdout == "{589824.0}\n" and "saxpy*2+total" in result.stderr


def test_a_cpu_works_in_a_large_array_itself(script):
    # The stores of so large an output bypass the cache, where its address allows.
    text = """
        x = np.arange(1 << 24, dtype=np.int32)
        r = np.zeros_like(x)
        def peak():
            return int(next(s for s in open("/proc/self/status") if "VmHWM" in s).split()[1]) << 10
        m.add(x, x, r)
        x, r = np.tile(x, 2), np.tile(r, 2) + 1
        before = peak()
        m.add(x, x, r)
        print(peak() - before < x.nbytes // 2, (r == 2 * x).all())
    """
    assert script(text, BRT_OPT="2").stdout == "True True\n"
