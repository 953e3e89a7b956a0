"""The cliffs between the core and L1: findings from made-up curves, and the kernels as a user runs them."""

import platform
import unittest

import support
from made_up import K, M, curve, text_of
from support import facts, findings, measure, memstair, select

CLOCK = curve("add-chain", [M], lambda size: 0.25)
has_kernels = unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "it needs unaligned accesses")


def cycles(kernel, by_size, **options):
    return curve(kernel, sorted(by_size), lambda size: by_size[size] / 4, **options)


def rates(name, by_size):
    return curve(f"memcpy/{name}", sorted(by_size), by_size.get, "GB/s")


def report(*curves):
    return " ".join(memstair("report", "-", input=text_of(CLOCK, *curves)).stdout.split())


def values(*curves):
    return {name: each["value"] for name, each in findings(text_of(CLOCK, *curves)).items()}


@has_kernels
class Findings(support.Case):
    def test_forwarding_leaves_out_the_renamed_load_and_those_that_some_cores_cannot_forward(self):
        made = cycles("store-forward", {0: 1, 1: 11, 2: 11, 3: 11, 4: 5, 5: 19, 6: 19, 7: 19, 8: 1})
        found = values(made)
        self.assertEqual((found["forward-cycles"], found["forward-fail-cycles"]), (5, 19))
        self.assertIn("Cliffs store forwarding 19 cycles for a load that overlaps a store in part, 5 inside",
                      report(made))

    def test_each_offset_is_filed_by_what_it_crosses(self):
        made = cycles("split-store", {4: 7, 56: 0.5, 57: 2, 4088: 0.5, 4089: 24})
        found = values(made)
        self.assertEqual([found[f"{kind}-store-cycles"] for kind in ("aligned", "line-split", "page-split")],
                         [0.5, 2, 24])
        self.assertIn("split stores 0.5 cycles aligned, 2 across lines, 24 across pages", report(made))

    def test_the_report_has_only_the_cliffs_that_are_there(self):
        gentle = cycles("split-load", {0: 4, 60: 5, 4092: 5})
        self.assertEqual(values(gentle)["line-split-load-cycles"], 5)
        self.assertNotIn("Cliffs", report(gentle, cycles("alias-4k", {3 * K: 1, 4 * K: 1.1})))
        self.assertIn("split loads 5 cycles aligned, 10.6 across lines",
                      report(cycles("split-load", {0: 5, 60: 10.6})))

    def test_without_a_clock_there_are_no_cycles_and_the_report_gives_ns(self):
        text = text_of(cycles("split-load", {0: 4, 60: 10}))
        self.assertEqual(findings(text), {})
        self.assertRegex(memstair("report", "-", input=text).stdout, "split loads +1 ns aligned, 2.5 across lines")

    def test_aliasing_is_looked_for_only_at_or_just_below_a_multiple_of_4k(self):
        made = cycles("alias-4k", {3 * K: 1, 4088: 3, 4 * K: 2, 4352: 9, 5 * K: 1.2})
        self.assertEqual(values(made)["alias-4k-ratio"], 3)
        self.assertIn("4K aliasing 3 cycles a word for arrays 4088 bytes apart, 1 at 3072", report(made))

    def test_an_atomic_add_on_a_shared_line_is_taken_from_the_median(self):
        made = [cycles("atomic", {1: 19, 64: 20}), cycles("atomic", {1: 20}, threads=2, median=lambda size: 30)]
        self.assertEqual([values(*made)[f"atomic-{kind}-cycles"] for kind in ("add", "shared")], [19, 120])
        self.assertIn("atomic add 19 cycles alone, 120 when 2 threads add to one line", report(*made))


class Memcpy(support.Case):
    LOOP = {K: 90, 2 * K: 90, 4 * K: 90, 64 * K: 30}

    def test_libc_falling_alone_is_a_cliff(self):
        made = [rates("method=libc", self.LOOP), rates("method=loop", self.LOOP),
                rates("distance=16/method=libc", {K: 90, 2 * K: 90, 4 * K: 3, 64 * K: 3}),
                rates("distance=16/method=loop", self.LOOP)]
        self.assertEqual(values(*made)["memcpy-cliff-bytes"], 4 * K)
        self.assertIn("from 90 GB/s at 2K to 3 at 4K, where another method is 30.0 times as fast, with the target 16",
                      report(*made))

    def test_the_edge_of_a_cache_is_none_and_nor_is_another_method_speeding_up(self):
        faster = {K: 90, 2 * K: 90, 4 * K: 400, 64 * K: 30}
        for other in (self.LOOP, faster):
            made = [rates("method=libc", self.LOOP), rates("method=string", other)]
            self.assertIsNone(values(*made)["memcpy-cliff-bytes"])
            self.assertNotIn("Cliffs", report(*made))

    def test_libc_alone_says_nothing(self):
        self.assertNotIn("memcpy-cliff-bytes", values(rates("method=libc", self.LOOP)))


class Running(support.Case):
    @has_kernels
    def test_every_pair_of_widths_runs_from_offset_0(self):
        rows = measure("store-forward", "--sizes", "0,3", "--param", "store-bytes=1,2,4,8", "--param",
                       "load-bytes=1,2,4,8", "--samples", "1")
        self.assertEqual(len(select(rows, metric="ns", status="ok")), 32)

    def test_a_size_of_0_is_still_refused_where_it_is_no_offset(self):
        self.assertIn("at least 1", memstair("run", "memcpy", "--sizes", "0", status=2).stderr)

    def test_get_wants_a_name_and_not_a_pattern(self):
        self.assertIn("in place of the *", memstair("get", "read-gb-s-on-*", status=2).stderr)

    def test_the_state_of_store_bypass_is_recorded_and_a_mitigation_is_told_of(self):
        (self.folder / "proc/self").mkdir(parents=True)
        (self.folder / "sys/devices/system/cpu/cpu0").mkdir(parents=True)
        (self.folder / "proc/self/status").write_text("Name:\tx\nSpeculation_Store_Bypass:\tthread force mitigated\n")
        self.assertEqual(facts("--sysroot", self.folder)["store-bypass"], "thread force mitigated")
        for state, is_told in (("thread force mitigated", True), ("thread vulnerable", False)):
            text = f"kernel,size,metric,source,mean,note\nchase,4096,ns,clock,1,\n,,store-bypass,fact,,{state}\n"
            self.assertEqual("Store Bypass" in memstair("report", "-", input=text).stdout, is_told)


support.main()
