import os
import platform
import unittest

import support
from support import TESTS, build, call, one, parse, select

EVERY_FAMILY = ["read-random", "chase", "bandwidth-triad", "busy-loop", "tlb-reach", "sync"]


@support.needs("meson")
class Portability(support.Case):
    def exercise(self, *command):
        done = call(*command, "run", *EVERY_FAMILY, "--sizes", "64K", "--samples", "2", "--label", "Größe")
        rows = parse(done.stdout)
        self.assertEqual(len(select(rows, metric="ns")), len(EVERY_FAMILY))
        self.assertIn("Größe", call(*command, "report", "-", input=done.stdout).stdout)
        call(*command, "run", "matmul-tiled", "--sizes", "37", "--samples", "1")
        return rows

    def test_the_static_build(self):
        program = build(self.folder / "build", target="bench/memstair-static")
        self.assertNotIn(b"ld-linux", program.read_bytes()[:4096])
        self.exercise(program)

    @support.needs("musl-gcc")
    def test_musl(self):
        # Debian's musl-gcc hides the kernel's headers, which a musl system has.
        headers = self.folder / "include"
        headers.mkdir()
        for source in ("linux", "asm-generic", f"{platform.machine()}-linux-gnu/asm"):
            (headers / os.path.basename(source)).symlink_to(f"/usr/include/{source}")
        self.exercise(build(self.folder / "build", f"-Dc_args=-isystem{headers}", env={"CC": "musl-gcc"},
                            target="bench/memstair-static"))

    @support.needs("riscv64-linux-gnu-gcc", "qemu-riscv64")
    def test_a_further_architecture_takes_the_portable_paths(self):
        program = build(self.folder / "build", "--cross-file", TESTS / "cross" / "riscv64.ini",
                        target="bench/memstair-static")
        rows = self.exercise("qemu-riscv64", program)
        self.assertIn("not exact", one(rows, kernel="busy-loop", metric="ns")["note"])
        self.assertIn("isa=portable", one(rows, kernel="bandwidth-triad", metric="ns")["note"])

    @support.needs("clang", "aarch64-linux-gnu-gcc", "qemu-aarch64")
    def test_clang_for_aarch64(self):
        override = self.folder / "clang.ini"
        override.write_text("[binaries]\nc = ['clang', '--target=aarch64-linux-gnu']\n")
        program = build(self.folder / "build", "--cross-file", TESTS / "cross" / "aarch64.ini",
                        "--cross-file", override, target="bench/memstair-static")
        self.exercise("qemu-aarch64", program)
        done = call("qemu-aarch64", program, "run", "code-fetch", "l1i-size", "--sizes", "8K", "--samples", "1")
        self.assertEqual([bool(row["mean"]) for row in select(parse(done.stdout), metric="ns")], [True, True])

    @support.needs("gcc", "clang", "valgrind")
    @unittest.skipUnless(platform.machine() == "x86_64", "it names an x86 vector path")
    def test_accesses_do_not_depend_on_compiler_or_build_type(self):
        expected = {"read-linear": 1, "read-random": 2, "write-linear": 1, "write-random": 2,
                    "chase": 1, "matmul": 2, "matmul-ikj": 3, "matmul-jki": 3}
        for compiler, build_type in (("gcc", "debug"), ("clang", "release")):
            program = build(self.folder / compiler, f"--buildtype={build_type}", env={"CC": compiler},
                            target="bench/tests/timed_copy")
            for kernel, accesses in expected.items():
                # Each inner loop has a few accesses of overhead, so it must be long.
                size = "300" if "matmul" in kernel else "64K"
                per_op = support.callgrind(program, self.folder, kernel, size, "sse2")
                self.assertAlmostEqual(per_op("Dr", "Dw") / accesses, 1, delta=0.025, msg=(compiler, kernel))


support.main()
