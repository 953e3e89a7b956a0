"""Holds the cache model against an independent simulator that watches the timed copies."""

import platform

import support
from support import BUILD, mean, measure, select

ISA = {"x86_64": "sse2", "aarch64": "neon"}.get(platform.machine(), "portable")
POINTS = [(kernel, size) for kernel in ("read-linear", "read-random", "write-linear", "write-random", "chase")
          for size in ("8K", "192K", "4M")]
POINTS += [(kernel, size) for kernel in ("matmul", "matmul-ikj", "matmul-jki", "matmul-tiled")
           for size in ("250", "256")]


class Callgrind(support.Case):
    def hold(self, *caches):
        for kernel, size in POINTS:
            simulated = support.callgrind(BUILD / "bench" / "tests" / "timed_copy", self.folder,
                                          kernel, size, ISA, caches)
            rows = select(measure(kernel, "--sizes", size, "--samples", "1", "--isa", ISA,
                                  "--model-caches", "{}:{},{}:{}".format(*caches)), source="model")
            pairs = [("L1-dcache-load-misses", "L1-dcache-store-misses", "D1mr", "D1mw"),
                     ("LLC-load-misses", "LLC-store-misses", "DLmr", "DLmw")]
            # The tiled kernel also spills registers, which are no part of its traced accesses.
            if kernel != "matmul-tiled":
                pairs.append(("L1-dcache-loads", "L1-dcache-stores", "Dr", "Dw"))
            for loads, stores, *events in pairs:
                with self.subTest(kernel=kernel, size=size, metric=loads):
                    expected = simulated(*events)
                    self.assertAlmostEqual(mean(rows, metric=loads) + mean(rows, metric=stores),
                                           expected, delta=max(0.02 * expected, 2e-5))

    @support.needs("valgrind")
    @support.unsanitized
    def test_48k_of_12_ways_and_1m_of_16(self):
        self.hold(48 << 10, 12, 1 << 20, 16)

    @support.needs("valgrind")
    @support.unsanitized
    def test_32k_of_8_ways_and_2m_of_8(self):
        self.hold(32 << 10, 8, 2 << 20, 8)


support.main()
