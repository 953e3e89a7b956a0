import csv
import tarfile

import support
from support import CPUS, DATA, memstair, parse


def facts(*arguments):
    rows = parse(memstair("info", "--format", "csv", *arguments).stdout)
    return {row["name"]: row["value"] for row in rows}


class Info(support.Case):
    def unpack(self, name):
        with tarfile.open(DATA / "sysroots" / name) as archive:
            archive.extractall(self.folder / name)
        return self.folder / name

    def test_this_machine(self):
        found = facts("--cpu", CPUS[-1])
        self.assertEqual((found["cpu"], found["page-faults"]), (str(CPUS[-1]), "counts"))
        self.assertRegex(found["iTLB-load-misses"], r"^(counts|(unsupported|denied|unscheduled): .)")
        memstair("info", "--sysroot", self.folder, status=2)

    @support.needs_data
    def test_real_trees(self):
        with open(DATA / "sysroots" / "index.tsv", encoding="utf-8") as index:
            trees = list(csv.DictReader(index, delimiter="\t"))
        self.assertTrue(trees)
        for tree in trees:
            with self.subTest(tree["file"]):
                root = self.unpack(tree["file"])
                found = facts("--sysroot", root)
                self.assertEqual(
                    [found[name] for name in ("cpu-model", "l1d-bytes", "l2-bytes", "l3-bytes")],
                    [tree[name] for name in ("model_name", "cpu0_l1d_bytes", "cpu0_l2_bytes",
                                             "cpu0_l3_bytes")])
                if not tree["cpu0_l1d_bytes"]:
                    self.assertRegex(memstair("info", "--sysroot", root).stdout, r"l1d-bytes +unknown")

    @support.needs_data
    def test_the_chosen_cpu_is_the_one_read(self):
        found = facts("--sysroot", self.unpack("intel-hybrid-i7-1370p.tar.gz"), "--cpu", "19")
        self.assertEqual((found["l1d-bytes"], found["l2-bytes"]), ("32768", "2097152"))
        self.assertEqual(facts("--sysroot", self.unpack("offline-cpu0.tar.gz"))["cpu"], "4")


support.main()
