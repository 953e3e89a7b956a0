"""The model of a traced build, against cachegrind on the same code."""

import re

import support
from support import TESTS, TOP, build_pair, call, mean, parse

SOURCE = TESTS / "unannotated.cpp"
# Under valgrind a heap beyond 8M is laid out in another way.
SIZE = 5 << 20
# For each kernel, the steps that warm the caches, and the operations in a step.
KERNELS = {"map": (100000, 1), "unordered-map": (100000, 1), "search": (100000, 1), "vectorised": (1, SIZE // 8),
           "copy": (4000, 1), "globals-and-stack": (100000, 1)}


@support.needs("valgrind", "pkg-config")
@support.unsanitized
class Cachegrind(support.Case):
    def misses(self, program, kernel, steps):
        out = self.folder / "cachegrind"
        call("valgrind", "--tool=cachegrind", "--cache-sim=yes", "--I1=32768,8,64", "--D1=49152,12,64",
             "--LL=1048576,16,64", f"--cachegrind-out-file={out}", program, kernel, SIZE, steps)
        names, counts = (re.search(f"{line}: (.*)", out.read_text())[1].split() for line in ("events", "summary"))
        total = dict(zip(names, map(int, counts)))
        return total["D1mr"] + total["D1mw"], total["DLmr"] + total["DLmw"]

    def hold(self, compiler):
        program, alone = build_pair(SOURCE, self.folder / "own", "-O3", compiler=compiler), self.folder / "alone"
        call(compiler, "-O3", "-DALONE", f"-I{TOP}/lib/include", SOURCE, "-o", alone)
        rows = parse(call(program, "run", *KERNELS, "--sizes", SIZE, "--samples", 1, "-e", "ns",
                          "--model-caches", "48K:12,1M:16").stdout)
        for kernel, (steps, ops) in KERNELS.items():
            short, long = (self.misses(alone, kernel, count) for count in (steps, 2 * steps))
            for level, before, after in zip(("L1-dcache", "LLC"), short, long):
                modelled = sum(mean(rows, kernel=kernel, metric=f"{level}-{kind}-misses") for kind in ("load", "store"))
                self.assertAlmostEqual(modelled * steps * ops / (after - before), 1, delta=0.02, msg=(kernel, level))

    @support.needs("g++")
    def test_by_gcc(self):
        self.hold("g++")

    @support.needs("clang++")
    def test_by_clang(self):
        self.hold("clang++")


support.main()
