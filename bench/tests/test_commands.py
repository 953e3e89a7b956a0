"""`ab --commands`, on commands whose cost is known."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

import support
from support import BUILD, CPUS, TOP, call, memstair, one, parse, select

QUICK = ("--time", "0.01")
SPIN = "i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done"
THP = Path("/sys/kernel/mm/transparent_hugepage/enabled")
FILLS = """#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
int main(int argc, char **argv)
{
    char *memory = argc > 1 ? mmap(0, 32 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : malloc(32 << 20);
    __asm__ volatile("" : : "r"(memset(memory, 1, 32 << 20)) : "memory");
}"""


def ab(*arguments, **options):
    return memstair("ab", "--commands", *arguments, **options)


def words(text):
    return " ".join(text.split())


class Commands(support.Case):
    def log_of(self, *arguments):
        ab(*arguments, *QUICK, cwd=self.folder)
        return (self.folder / "log").read_text().splitlines()

    def needs_task_clock(self):
        done = ab("true", "true", "-e", "task-clock", *QUICK)
        if "task-clock" not in done.stdout:
            self.skipTest(done.stderr.strip())

    def test_wall_time_is_gated_and_the_rest_is_shown(self):
        done = ab("sleep 0.002", "sleep 0.06", "--fail-over", 50, *QUICK, "--format", "csv", "-o", self.folder / "out",
                  status=3)
        rows = parse(done.stdout)
        self.assertEqual({(row["kernel"], row["metric"]) for row in rows},
                         {("command", metric) for metric in ("ns", "cpu-ns", "page-faults", "peak-bytes")})
        self.assertGreater(float(one(rows, metric="ns")["value"]), 6e7)
        self.assertLess(float(one(rows, metric="cpu-ns")["value"]), 3e7)
        self.assertIn("in 1 of 1 point.", done.stderr)
        self.assertIn("sleep 0.06",
                      [row["note"] for row in select(parse((self.folder / "out").read_text()), metric="shell-line")])

    def test_a_saved_trial_is_reported_as_commands(self):
        ab("sleep 0.002", "sleep 0.02", *QUICK, "-o", self.folder / "out")
        report = memstair("report", self.folder / "out").stdout
        self.assertRegex(report, r"Command: sleep 0.02\n +median +mean(.*\n)+wall time +\S+ ms")
        self.assertEqual(", CPU " in report, len(CPUS) == 1)
        self.assertRegex(memstair("compare", self.folder / "out").stdout, r"kernel +other\ncommand")

    def test_a_command_that_stalls_now_and_then_does_not_pass(self):
        line = "echo >>{0}; sleep 0.005; [ $(($(wc -l <{0}) % 7)) -ne 0 ] || sleep {1}"
        done = ab(line.format("old", 0), line.format("new", 0.3), "--fail-over", 100, "--time", 1.5, cwd=self.folder,
                  status=4)
        self.assertIn("A few starts were far from the rest", words(done.stdout))

    def test_any_metric_can_be_gated_and_covers_the_children(self):
        small, large = (f"{sys.executable} -S -c 'b = b\"x\" * {mib << 20}' | cat" for mib in (1, 64))
        rows = parse(ab(small, large, "--metric", "peak-bytes", "--fail-over", 50, *QUICK, "--format", "csv",
                        status=3).stdout)
        self.assertGreater(float(one(rows, metric="peak-bytes")["value"]), 64 << 20)
        ab("sleep 0.002", "sleep 0.03", "--metric", "page-faults", "--fail-over", 50, *QUICK)

    def test_events_count_the_children_and_not_the_preparing(self):
        self.needs_task_clock()
        rows = parse(ab("true", f"({SPIN}) | cat", "--prepare", SPIN, "-e", "task-clock", *QUICK,
                        "--format", "csv").stdout)
        clock, cpu = (one(rows, metric=metric) for metric in ("task-clock", "cpu-ns"))
        self.assertAlmostEqual(float(clock["value"]) / float(cpu["value"]), 1, delta=0.5)
        self.assertLess(float(clock["baseline"]), float(clock["value"]) / 2)

    def test_all_kinds_of_faults_include_those_that_linux_takes(self):
        line = "dd if=/dev/zero of=/dev/null bs=1M count=1"
        rows = parse(ab(line, line, "-e", "minor-faults", *QUICK, "--format", "csv").stdout)
        self.assertAlmostEqual(*(float(one(rows, metric=name)["value"]) for name in ("minor-faults", "page-faults")),
                               delta=20)

    def test_children_that_are_left_running_cost_no_count(self):
        self.needs_task_clock()
        line = "for i in $(seq 60); do sleep 1 & done"
        ab(line, line, "-e", "task-clock,cpu-clock,alignment-faults,emulation-faults", "--metric", "task-clock",
           *QUICK, "-o", self.folder / "out")
        rows = parse((self.folder / "out").read_text())
        self.assertEqual({row["samples"] for row in select(rows, metric="task-clock") + select(rows, metric="starts")
                          if row["samples"]}, {select(rows, metric="starts")[0]["note"]})

    def test_a_program_that_escapes_the_counters_gets_no_count(self):
        self.needs_task_clock()
        # Linux stops counting a program that changes its group, or that its user cannot read.
        hidden = shutil.copy(shutil.which("sh"), self.folder / "sh")
        if os.geteuid() == 0:
            os.chown(hidden, -1, os.getegid() + 1)
        os.chmod(hidden, 0o2111)
        if os.statvfs(hidden).f_flag & os.ST_NOSUID:
            self.skipTest("the folder for temporary files is mounted nosuid")
        line = f"{hidden} -c '{SPIN.replace('3000', '100000')}'"
        self.assertIn("went uncounted",
                      words(ab(line, line, "-e", "task-clock", "--metric", "task-clock", status=2).stderr))

    def test_the_sides_take_turns_after_preparing_in_varied_environments(self):
        line = "echo {} $(env | wc -c) >>log"
        log = self.log_of(line.format("a"), line.format("b"), "--prepare", "echo p >>log")
        self.assertEqual(set(log[::2]), {"p"})
        sides, sizes = zip(*(entry.split() for entry in log[5::2]))
        self.assertEqual("".join(sides[:8]), "abbabaab")
        self.assertEqual(sizes[::2], sizes[1::2])
        self.assertEqual(len(set(sizes)), len(sizes) // 2)

    @support.needs_two_cpus
    def test_a_command_is_pinned_only_on_request(self):
        line = "env -u OMP_NUM_THREADS nproc >log"
        self.assertEqual(self.log_of(line, line), [str(len(CPUS))])
        self.assertEqual(self.log_of(line, line, "--cpu", CPUS[-1]), ["1"])

    @support.needs_two_cpus
    @support.unsanitized
    def test_every_command_is_started_from_the_same_cpu(self):
        # This stands in for a scheduler that wakes memstair on the last CPU after each start.
        env = self.preloading("""#include <sched.h>
            pid_t fork(void)
            {
                int cpu = sched_getcpu();
                pid_t child = ((pid_t (*)(void))dlsym(RTLD_NEXT, "fork"))();
                cpu_set_t allowed, last = {0};
                CPU_SET(%d, &last);
                if (child > 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
                    dprintf(2, "from %%d\\n", cpu);
                    sched_setaffinity(0, sizeof last, &last);
                    sched_setaffinity(0, sizeof allowed, &allowed);
                }
                return child;
            }""" % CPUS[-1])
        cpus = re.findall(r"from (\d+)", ab("true", "true", *QUICK, env=env).stderr)
        self.assertGreater(cpus.count(str(CPUS[0])), 0.75 * len(cpus))

    def test_output_is_discarded_until_a_command_fails(self):
        self.assertNotIn("NOISE",
                         "".join((done := ab("echo N''OISE; cat", "echo N''OISE >&2", *QUICK)).stdout + done.stderr))
        self.assertIn("exited with status 7: one | two", ab("true", "echo one; echo two >&2; exit 7", status=1).stderr)
        late = "echo . >>count; [ $(wc -l <count) -lt 4 ] || { echo full >&2; exit 1; }"
        self.assertIn("exited with status 1: full", ab(late, "true", status=1, cwd=self.folder).stderr)
        self.assertRegex(ab("true", "exit 7", "--format", "markdown", status=1).stdout, "^The trial failed.*status 7")
        self.assertIn("hung", ab("sleep 5", "true", "--timeout", 0.1, status=1).stderr)

    def test_wrong_requests_are_refused(self):
        for arguments in (["true"], ["true", "true", "true"], ["true", "true", "--pages", "small,huge"],
                          ["true", "--pages", "tiny,huge"],
                          ["true", "true", "--model"], ["true", "true", "--sizes", "1M"],
                          ["true", "true", "--metric", "wall"]):
            ab(*arguments, status=2)
        self.assertIn("add --commands", memstair("ab", "xz -1", "xz -2", status=1).stderr)

    @support.needs("cc")
    @unittest.skipUnless(THP.exists() and "[madvise]" in THP.read_text(), "it needs transparent huge pages on request")
    def test_huge_pages_are_confirmed_or_not(self):
        call("cc", "-O2", "-x", "c", "-", "-o", self.folder / "fills", input=FILLS)
        self.assertIn("Huge pages took hold", ab(self.folder / "fills", "--pages", "small,huge", *QUICK).stdout)
        own = (f"{self.folder}/fills own", "--pages", "small,huge", *QUICK)
        self.assertRegex(ab(*own).stdout, "^Huge pages did not take hold")
        self.assertIn("did not take hold", ab(*own, "--format", "json").stderr)

    @support.needs_two_cpus
    def test_a_neighbour_runs_for_one_side_only(self):
        # The neighbours are the other children of the shell's parent.
        line = ('for p in $(cat /proc/$PPID/task/*/children); do [ $p = $$ ] || cut -d" " -f3 /proc/$p/stat; done'
                ' | sort -u >>log')
        if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
            self.skipTest("Linux does not list children")
        done = ab(line, "--beside", "bandwidth-write", "--sizes", "1M", *QUICK, cwd=self.folder)
        self.assertEqual("".join((self.folder / "log").read_text().split()[:6]), "TRTRRT")
        self.assertIn(f"bandwidth-write at 1M ran on {len(CPUS) - 1} other CPU", words(done.stdout))
        self.assertIn("unknown kernel", ab("true", "--beside", "nothing", status=2).stderr)

    @support.needs("git", "meson", "pkg-config", "cc")
    @support.unsanitized
    def test_the_manuals_recipe_works_in_a_shallow_clone(self):
        origin, clone = self.folder / "origin", self.folder / "clone"
        origin.mkdir()
        (origin / "gate").write_text(re.search(r"```sh\n(#!/bin/sh.*?)```",
                                               (TOP / "bench/manual/gating.md").read_text(), re.S)[1])
        (origin / "meson.build").write_text(
            "project('p', 'c')\nexecutable('bench', 'b.c', dependencies: dependency('memstair'))")
        source = (TOP / "lib" / "examples" / "kernel.c").read_text()
        git = ("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            del os.environ[name]
        call("git", "init", "-q", "-b", "main", origin)
        slow = source.replace("at = at + 1 <", "for (volatile int i = 0; i < 50; i++); at = at + 1 <")
        for branch, text in (("main", source), ("slow", slow)):
            (origin / "b.c").write_text(text)
            for command in (("checkout", "-qB", branch), ("add", "."), ("commit", "-qm", branch)):
                call(*git, *command)
        call("git", "clone", "-q", "--depth=1", origin.as_uri(), clone)
        call("sh", "gate", "main", cwd=clone, status=3,
             env={**os.environ, "PKG_CONFIG_PATH": f"{BUILD}/meson-uninstalled", "LD_LIBRARY_PATH": f"{BUILD}/lib",
                  "GITHUB_STEP_SUMMARY": str(self.folder / "summary")})
        self.assertRegex((self.folder / "summary").read_text(),
                         r"(?s)^Failed: .*old: old/bench.*\| sum at 16K, ns \|.*slower")


support.main()
