"""Runs the whole program on simulated PMUs that have the shape of real ones."""

import functools
import re
import tempfile
from pathlib import Path

import support
from support import memstair, on, one, parse, select

SCRATCH = tempfile.TemporaryDirectory()
LEVELS = ("L1-dcache-load-misses", "L2-load-misses", "LLC-load-misses")
CODES = {
    "sapphire-rapids": ("generic", "r10d1", "generic"),
    "zen4": ("generic", "r5e43", "r4843"),
    "small-graviton": ("generic", "r52", "generic"),
    "filtered-guest": ("generic", "r10d1", None),
    "double-counter": ("generic", "r10d1", "generic"),
}


@functools.cache
def survey(pmu):
    """The path of its results, its rows, and what it said."""
    path = Path(SCRATCH.name) / f"{pmu}.csv"
    done = on(pmu, "run", "--samples", 2, "-o", path)
    return path, parse(path.read_text()), done.stderr


def verdicts(pmu, *arguments, status=0):
    found = {}
    for row in parse(on(pmu, "validate", "--format", "csv", *arguments, status=status).stdout):
        found.setdefault(row["verdict"], set()).add(row["event"])
    return found


class Simulated(support.Case):
    def test_each_level_has_rows_that_give_their_code(self):
        for pmu, codes in CODES.items():
            for event, code in zip(LEVELS, codes):
                rows = select(survey(pmu)[1], kernel="read-random", metric=event, source="pmu")
                self.assertTrue(rows, (pmu, event))
                for row in rows if code else ():
                    self.assertTrue(row["mean"] and row["note"].startswith(f"code={code}"), (pmu, row))
            ratio = select(survey(pmu)[1], metric="L2-load-misses/L1-dcache-loads", kernel="read-random")
            self.assertGreater(float(ratio[-1]["mean"]), 0.4, pmu)

    def test_filtered_rows_are_empty(self):
        _, rows, said = survey("filtered-guest")
        filtered = [row for row in select(rows, source="pmu") if row["metric"].startswith("LLC-")]
        self.assertEqual({(row["status"], row["mean"]) for row in filtered}, {("unsupported", "")})
        self.assertEqual(len(re.findall(r"LLC-load-misses.*: opens but stays at 0", said)), 1)

    def test_each_group_is_opened_once(self):
        for pmu in CODES:
            opens = int(re.search(r"measuring: (\d+) by the first thread", survey(pmu)[2])[1])
            # A few kernels add events, and so have passes of their own.
            self.assertTrue(2 <= opens <= 40, (pmu, opens))
        done = on("small-graviton", "run", "chase", "--sizes", "4K..64K", "-v")
        passes = len(set(re.findall(r" pass=(\d+)", done.stderr)))
        self.assertGreater(passes, 2)
        self.assertIn(f"measuring: {passes} by the first thread, 0 by others", done.stderr)
        if len(support.CPUS) > 1:
            done = on("small-graviton", "run", "chase", "--sizes", "4K..64K", "--threads", "2")
            self.assertIn(f"measuring: {passes} by the first thread, {passes} by others", done.stderr)

    def test_the_report_sets_counted_beside_modelled(self):
        for pmu, codes in CODES.items():
            report = " ".join(on(pmu, "report", survey(pmu)[0]).stdout.split())
            last = r"[\d.]+" if codes[2] else "-"
            for kind in ("linear", "random", "matmul"):
                self.assertRegex(report, rf"{kind} miss/load +L1 [\d.]+, L2 [\d.]+, LLC {last} at "
                                         r"\w+; model [\d.]+, [\d.]+, [\d.]+ ")
        found = parse(memstair("report", "--findings", survey("sapphire-rapids")[0]).stdout)
        for name, expected in (("read-linear-l2", 0.0625), ("read-random-l1d", 0.53)):
            for suffix in ("-misses", "-misses-modelled"):
                value = float(one(found, name=name + suffix)["value"])
                self.assertAlmostEqual(value / expected, 1, delta=0.1)
        self.assertNotIn("miss/load", memstair("report", support.FIXTURE).stdout)

    @support.needs("gnuplot")
    def test_the_plots_overlay_counted_and_modelled(self):
        for pmu in CODES:
            on(pmu, "plot", survey(pmu)[0], "-o", self.folder / pmu)
            # The modelled matrices fit in a large L2, and a curve of zeros is not drawn.
            for figure, legend in (("memory-l2", "read-random"), ("matmul-l1-dcache", "i-j-k")):
                picture = (self.folder / pmu / f"{figure}-load-misses.svg").read_text()
                self.assertIn(f">{legend}<", picture)
                self.assertIn(f">{legend} (modelled)<", picture)

    def test_only_the_double_counter_fails_validate(self):
        everywhere = {"cycles", "instructions", "issued", "branch-misses", "L1-dcache-loads", *LEVELS[:2]}
        last_level = {"LLC-load-misses", "cache-misses"}
        for pmu in ("sapphire-rapids", "zen4", "small-graviton"):
            self.assertLessEqual(everywhere | last_level, verdicts(pmu, "--require-hardware")["ok"])
        guest = verdicts("filtered-guest")
        self.assertTrue(everywhere <= guest["ok"] and last_level == guest["not checked"], guest)
        self.assertLessEqual(everywhere - set(LEVELS), verdicts("double-counter", status=3)["mismatch"])

    def test_run_warns_of_loads_that_are_not_the_kernels(self):
        for pmu in CODES:
            warned = set(re.findall(r"warning: (\S+) makes", survey(pmu)[2]))
            self.assertEqual(bool(warned), pmu == "double-counter", pmu)
            self.assertTrue(not warned or warned >= {"read-linear", "read-random", "matmul"}, warned)

    def test_the_report_mentions_other_kinds_of_core(self):
        rows = survey("zen4")[1]
        self.assertNotIn("kinds of core", memstair("report", survey("zen4")[0]).stdout)
        mixed = [{**row, "note": "0 4"} if row["metric"] == "other-cores" else row for row in rows]
        self.assertIn("other kinds of core; measure them with --cpu 0 or 4.",
                      memstair("report", self.save("mixed.csv", mixed)).stdout)


support.main()
