import contextlib
import ctypes
import mmap
import os
import platform
import pty
import re
import subprocess
import unittest
from pathlib import Path

import support
from support import CPUS, HEADER, STATISTICS, mean, measure, memstair, one, parse, select

CPU_FLAGS = Path("/proc/cpuinfo").read_text(encoding="utf-8").split()


class Run(support.Case):
    def test_rows_follow_the_format(self):
        done = memstair("run", "matmul", "read-random", "--sizes", "64,100")
        self.assertEqual(done.stdout.splitlines()[0], HEADER)
        rows = parse(done.stdout)
        self.assertEqual(one(rows, metric="format")["note"], "v1")
        self.assertEqual(int(one(rows, metric="rows")["note"]), len(rows))
        time = one(rows, kernel="matmul", size=100, metric="ns")
        self.assertEqual((time["ops"], time["bytes"], time["samples"]), ("1000000", "120000", "12"))
        self.assertLessEqual(float(time["min"]), float(time["median"]))
        self.assertEqual(one(rows, kernel="read-random", size=64, metric="ns")["bytes"], "128")
        for row in (row for row in rows if row["kernel"]):
            measured = row["status"] in ("ok", "noisy")
            self.assertEqual([bool(row[key]) for key in STATISTICS], [measured] * 5, row)
            self.assertTrue(measured or row["note"], row)
        for metric in ("cycles", "instructions/cycles", "LLC-store-misses", "page-faults"):
            self.assertEqual(len(select(rows, metric=metric)), 4)
        self.assertLessEqual(done.stderr.count("no PMU"), 1)

    def test_set_up_is_not_counted(self):
        rows = measure("read-linear", "--sizes", "8M")
        self.assertLess(float(one(rows, metric="page-faults")["median"]), 1e-5)

    @support.unsanitized
    def test_fresh_pages_fault_once_each(self):
        self.assertEqual(one(measure("page-touch"), metric="page-faults")["median"], "1")

    def test_the_baseline_vectors_give_the_right_answer(self):
        self.check_vectors({"x86_64": "sse2", "aarch64": "neon"}.get(platform.machine(), "portable"))

    @unittest.skipUnless("avx2" in CPU_FLAGS, "it needs AVX2")
    def test_avx2_gives_the_right_answer(self):
        self.check_vectors("avx2")

    @unittest.skipUnless("avx512f" in CPU_FLAGS, "it needs AVX-512")
    def test_avx512_gives_the_right_answer(self):
        self.check_vectors("avx512")

    def check_vectors(self, path):
        listed = parse(memstair("list", "--format", "csv").stdout)
        kernels = [row["kernel"] for row in listed if row["kernel"].startswith("bandwidth-")]
        rows = measure(*kernels, "--sizes", "2000,37K,3M", "--isa", path, "--samples", "2")
        rows += measure("matmul-tiled", "--sizes", "1..40+3", "--isa", path, "--samples", "2")
        rows += measure("memcpy/method=loop", "--sizes", "1,77,300,37K", "--isa", path, "--samples", "2")
        times = select(rows, metric="ns")
        self.assertEqual(len(times), 3 * len(kernels) + 18)
        self.assertTrue(all(f"isa={path}" in row["note"] for row in times))

    @support.unsanitized
    def test_stepping_is_exact_and_has_a_budget(self):
        rows = measure("busy-loop", "--step", "--sizes", "7,1000,1G")
        small = one(rows, source="step", size=1000)
        if small["status"] == "denied" or platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("it needs ptrace and the loop in assembly")
        self.assertEqual((small["mean"], one(rows, source="step", size=7)["mean"]), ("2", "2"))
        large = one(rows, source="step", size=1 << 30)
        self.assertEqual((large["status"], large["mean"]), ("skipped", ""))

    @support.unsanitized
    def test_reading_keeps_the_loads_that_it_does_not_sum(self):
        path = {"x86_64": "sse2", "aarch64": "neon"}.get(platform.machine())
        row = path and one(measure("bandwidth-read", "--step", "--sizes", "16K", "--isa", path, "--samples", "1"),
                           source="step")
        if not row or row["status"] == "denied":
            self.skipTest("it needs ptrace and 16-byte vectors")
        self.assertGreaterEqual(16 * float(row["mean"]), 1)

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 has string instructions")
    def test_named_vectors_leave_out_the_string_instructions(self):
        rows = select(measure("bandwidth-copy", "bandwidth-write", "--sizes", "16K..64M/1", "--isa", "sse2",
                              "--samples", "1"), metric="ns")
        self.assertEqual(len(rows), 26)
        for row in rows:
            self.assertRegex(row["note"], r"isa=sse2 \(\d stream")

    def test_the_model_is_labelled_and_shows_set_conflicts(self):
        rows = measure("matmul", "busy-loop", "--sizes", "250,256", "--model-caches", "48K:12,1M:16")
        misses = select(rows, source="model", metric="L1-dcache-load-misses")
        self.assertAlmostEqual(mean(misses, kernel="matmul", size=250), 0.063, delta=0.003)
        self.assertAlmostEqual(mean(misses, kernel="matmul", size=256), 1.005, delta=0.01)
        self.assertIn("48K:12,1M:16", misses[0]["note"])
        self.assertEqual(one(misses, kernel="busy-loop", size=250)["status"], "skipped")
        self.assertEqual(len(select(rows, source="pmu", metric="L1-dcache-load-misses")), 4)

    def modelled(self, kernel, size, metric, *options):
        rows = measure(kernel, "--sizes", size, "--samples", "1", "--model-caches", "48K:12,1M:16", *options)
        return mean(rows, source="model", metric=metric)

    def test_the_chase_jumps_at_random(self):
        # In address order, only the first load in each page would miss the model's 1,536 entries.
        pages = 4 * 1536
        for kernel in ("chase", "chase/order=varied"):
            misses = self.modelled(kernel, pages * os.sysconf("SC_PAGESIZE"), "dTLB-load-misses")
            self.assertAlmostEqual(misses, 0.75, delta=0.02)

    def test_a_varied_chase_changes_from_lap_to_lap(self):
        # One cycle that is too long for an LRU cache never hits. A new order finds some lines still there.
        self.assertEqual(self.modelled("chase", "64K", "L1-dcache-load-misses"), 1)
        self.assertLess(self.modelled("chase/order=varied", "64K", "L1-dcache-load-misses"), 0.8)

    def test_the_index_is_well_shuffled_and_follows_the_seed(self):
        # Callgrind counts these misses for a Fisher-Yates shuffle.
        for size, misses in (("256K", 0.901), ("4M", 1.052)):
            self.assertAlmostEqual(self.modelled("read-random", size, "L1-dcache-load-misses"), misses, delta=0.01)
        first, again, other = (self.modelled("read-random", "256K", "L1-dcache-load-misses", "--seed", seed)
                               for seed in (5, 5, 6))
        self.assertTrue(first == again != other)

    def test_prefetching_reads_the_index_twice_at_any_distance(self):
        for distance, loads in ((0, 2), (1, 3), (1000, 3), (4096, 3)):
            self.assertEqual(self.modelled(f"read-random/prefetch={distance}", "4000", "L1-dcache-loads"), loads)

    def test_huge_pages_are_obtained_where_this_machine_gives_them(self):
        usage = ""
        with mmap.mmap(-1, 16 << 20, flags=mmap.MAP_PRIVATE) as memory, contextlib.suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
            memory.write(bytes(16 << 20))
            usage = Path("/proc/self/smaps_rollup").read_text(encoding="utf-8")
        if not re.search(r"AnonHugePages: +[1-9]", usage):
            self.skipTest("this machine gives no huge pages")
        rows = measure("chase/pages=huge", "bandwidth-read", "--sizes", "8M", "--samples", "1")
        self.assertEqual([row["pages"] in ("huge", "mixed") for row in select(rows, metric="ns")], [True, True])

    def test_pages_are_those_obtained(self):
        self.assertEqual(one(measure("chase", "--sizes", "4M"), metric="ns")["pages"], "small")

        def without_huge_pages():
            ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # PR_SET_THP_DISABLE
        rows = measure("chase", "--sizes", "4M", "--pages", "huge", preexec_fn=without_huge_pages)
        self.assertEqual(one(rows, metric="ns")["pages"], "small")

    def test_wide_has_one_line_for_each_point(self):
        rows = measure("chase", "--sizes", "4K,8K", "--format", "wide", "--model-caches", "32K:8")
        self.assertEqual([row["size"] for row in rows], ["4096", "8192"])
        self.assertEqual(rows[0]["L1-dcache-loads (model)"], "1")
        self.assertEqual(list(rows[0]).index("ns"), 9)

    def test_verbose_shows_each_sample(self):
        log = memstair("run", "add-chain", "--samples", "5", "-e", "faults", "-v").stderr
        self.assertEqual(len([line for line in log.splitlines()
                              if " faults=" in line and "retaken" not in line]), 5)

    def test_a_terminal_gets_progress_and_totals(self):
        ours, theirs = pty.openpty()
        memstair("run", "matmul", "--sizes", "64", stdout=theirs, stderr=theirs)
        screen = os.read(ours, 65536).decode()
        os.close(ours)
        os.close(theirs)
        self.assertRegex(screen, r"0%  0 s  matmul")
        self.assertRegex(screen, r"per multiply-add +stddev +min +max +total")

    def test_bad_input_is_refused_and_leaves_the_output_alone(self):
        output = self.folder / "kept.csv"
        output.write_text("precious")
        for arguments, cause in [
            ("nosuch", "unknown kernel 'nosuch'"), ("chase -e cycels", "unknown event 'cycels'"),
            ("chase --sizes 4Q", "'4Q' is not a size"), ("chase --sizes 0", "at least 1"),
            ("chase --sizes 99999999999999999999", "not a size"), ("chase --sizes 8", "too small"),
            ("chase --sizes 4K,900T", "of memory"), ("matmul --sizes 4G", "matrix order"),
            (f"chase --cpu {CPUS[-1] + 1}", "affinity mask"), ("chase --samples 0", "--samples"),
            (f"chase --threads {len(CPUS) + 1}", "threads need"), ("sync --threads 2000", "1024"),
            ("chase --pages big", "--pages"), ("chase --model-caches 48K", "SIZE:WAYS"),
            ("bandwidth-read --isa mmx", "no 'mmx'"), ("sync --private-bytes x", "not a size"),
            ("chase --nosuch", "'--nosuch'"), ("chase --format xml", "table, csv or wide"),
        ]:
            with self.subTest(arguments):
                done = memstair("run", "-o", output, *arguments.split(), status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual((done.stdout, output.read_text()), ("", "precious"))
        self.assertEqual(os.listdir(self.folder), ["kept.csv"])
        self.assertIn("cannot write", memstair("run", "-o", output / "x", status=1).stderr)

    def test_output_goes_through_a_link_and_keeps_its_mode(self):
        target, link = self.folder / "target", self.folder / "link"
        target.touch(0o600)
        link.symlink_to(target)
        memstair("run", "add-chain", "-o", link, stdout=subprocess.DEVNULL)
        self.assertTrue(link.is_symlink() and target.read_text().startswith(HEADER))
        self.assertEqual(target.stat().st_mode & 0o777, 0o600)

    def test_output_to_standard_output_is_written_once_and_appends(self):
        log = self.folder / "log"
        log.write_text("precious\n")
        with open(log, "a", encoding="utf-8") as out:
            memstair("run", "add-chain", "-o", "/dev/stdout", stdout=out)
        self.assertEqual((log.read_text()[:9], log.read_text().count(HEADER)), ("precious\n", 1))

    def test_a_label_is_never_a_formula(self):
        rows = measure("add-chain", "--label", '=1+"2",x')
        self.assertEqual({row["machine"] for row in rows}, {'\'=1+"2",x'})

    def test_the_survey_ends_with_its_report(self):
        done = memstair("run", "--samples", "1")
        self.assertRegex(done.stderr, r"\nline size ")
        rows = parse(done.stdout)
        self.assertGreaterEqual(len(select(rows, kernel="chase", metric="ns")), 69)
        self.assertTrue(select(rows, source="model", kernel="matmul"))
        self.assertGreater(len(select(rows, kernel="chase/order=varied", metric="ns")), 1)
        self.assertEqual(bool(select(rows, kernel="ping-pong")), len(CPUS) > 1)

    def test_help_and_manual_name_every_option(self):
        self.assertRegex(memstair("--version").stdout, r"^memstair \d+\.\d+\.\d+\n$")
        memstair("nosuch", status=2)
        page = (support.TOP / "bench" / "manual" / "reference.md").read_text()
        for command in ("run", "list", "info", "report", "compare", "plot", "validate"):
            self.assertIn(command, memstair("--help").stdout)
            options = {word for word in memstair(command, "--help").stdout.split()
                       if word.startswith("--")} - {"--help"}
            self.assertTrue(options)
            self.assertEqual([option for option in options if option not in page], [])

    def test_validate_says_what_it_could_not_check(self):
        done = subprocess.run([support.MEMSTAIR, "validate", "--format", "csv"], text=True,
                              capture_output=True, check=False)
        rows = parse(done.stdout)
        self.assertEqual(done.returncode, 3 if select(rows, verdict="mismatch") else 0)
        self.assertEqual({(row["kernel"], row["event"]): float(row["expected"]) for row in rows
                          if row["expected"] != "1" and row["event"] != "task-clock"},
                         {("busy-loop", "instructions"): 2, ("read-random", "L1-dcache-loads"): 2,
                          ("matmul", "L1-dcache-loads"): 2, ("branch-pattern", "branch-misses"): 0.5})
        for row in select(rows, verdict="not checked"):
            self.assertTrue(row["note"] and not row["counted"])


support.main()
