"""Hostile surroundings must end in a right result or a clear error."""

import os
import resource
import shutil
import subprocess

import support
from support import CPUS, FIXTURE, mean, measure, memstair, one, select


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


class Stress(support.Case):
    @support.unsanitized
    def test_a_memory_cap_refuses_given_sizes_and_skips_default_ones(self):
        cap = limit(resource.RLIMIT_AS, 64 << 20)
        done = memstair("run", "chase", "--sizes", "128M", preexec_fn=cap, status=1)
        self.assertIn("ulimit -v", done.stderr)
        rows = measure("--samples", "1", preexec_fn=cap)
        self.assertGreater(mean(rows, kernel="chase", size=1 << 20, metric="ns"), 0)
        self.assertEqual(one(rows, kernel="chase", size=512 << 20)["status"], "skipped")

    @support.unsanitized
    def test_few_descriptors(self):
        rows = measure("page-touch", "-e", "all", preexec_fn=limit(resource.RLIMIT_NOFILE, 6))
        for event in ("page-faults", "minor-faults"):
            self.assertEqual(one(rows, metric=event)["median"], "1")

    def test_a_busy_neighbour_on_the_same_cpu(self):
        with subprocess.Popen(["sh", "-c", "while :; do :; done"],
                              preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1])) as neighbour:
            try:
                rows = measure("busy-loop", "--sizes", "1M", "--samples", "200", "-e", "cs")
            finally:
                neighbour.kill()
        switches = one(rows, metric="cs")
        self.assertEqual(switches["samples"], "200")
        self.assertEqual(switches["status"] == "noisy", float(switches["max"]) > 0)

    def test_a_full_disk(self):
        output = self.folder / "kept.csv"
        output.write_text("precious")
        done = memstair("run", "add-chain", "-o", output, status=1,
                        preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
        self.assertIn("cannot write", done.stderr)
        self.assertEqual((output.read_text(), os.listdir(self.folder)), ("precious", ["kept.csv"]))
        self.assertIn("No space", memstair("run", "add-chain", "-o", "/dev/full", status=1).stderr)
        with open("/dev/full", "w", encoding="utf-8") as full:
            self.assertIn("No space", memstair("list", stdout=full, status=1).stderr)

    def test_a_closed_pipe_still_saves_the_file(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = memstair("run", "add-chain", "-o", self.folder / "a.csv", stdout=writer, status=1)
        os.close(writer)
        self.assertIn("Broken pipe", done.stderr)
        self.assertTrue(select(support.parse((self.folder / "a.csv").read_text()), metric="ns"))

    @support.needs("localedef", "cc")
    @support.unsanitized
    def test_a_host_program_with_decimal_commas(self):
        made = subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de"],
                              capture_output=True, check=False)
        if made.returncode != 0:
            self.skipTest("it needs the locale sources")
        host = self.preloading('#include <locale.h>\n__attribute__((constructor)) static void start(void)\n'
                               '{ setlocale(LC_ALL, ""); fprintf(stderr, "%.1f\\n", 0.5); }\n')
        env = {**host, "LOCPATH": str(self.folder), "LC_ALL": "de"}
        done = memstair("report", FIXTURE, env=env)
        self.assertEqual((done.stderr, done.stdout), ("0,5\n", memstair("report", FIXTURE).stdout))
        self.assertIn(".", one(measure("add-chain", env=env), metric="ns")["mean"])

    def test_an_unprivileged_user(self):
        self.folder.chmod(0o755)
        program = shutil.copy(support.MEMSTAIR, self.folder)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        done = support.call(program, "run", "chase", "sync", "--sizes", "4K", **nobody)
        self.assertEqual(len(select(support.parse(done.stdout), metric="ns")), 2)


support.main()
