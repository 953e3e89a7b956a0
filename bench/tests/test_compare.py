import random

import support
from support import FIXTURE, fixture_rows, memstair, one, parse, select


def points(*paths):
    return parse(memstair("compare", *paths, "--format", "csv").stdout)


class Compare(support.Case):
    def test_a_run_is_the_same_as_itself(self):
        rows = points(FIXTURE, FIXTURE)
        self.assertEqual({(row["ratio"], row["verdict"]) for row in rows}, {("1", "same")})
        self.assertTrue(rows[0]["machine"].endswith(" #2"))
        memstair("compare", FIXTURE, FIXTURE, "--fail-over", "0")
        memstair("compare", FIXTURE, status=2)

    def test_a_slowdown_is_found(self):
        slow = self.save("slow.csv", fixture_rows("slow", 1.3))
        times = select(points(FIXTURE, slow), metric="ns")
        self.assertEqual({round(float(row["ratio"]), 5) for row in times}, {1.3})
        self.assertEqual({row["verdict"] for row in times}, {"higher", "unsure"})
        # Only a point that varied much between rounds may be left unsure.
        steady = {(row["kernel"], row["size"], row["threads"]) for row in select(fixture_rows(), metric="ns")
                  if "rounds=12" in row["note"] and int(row["note"].split("=")[-1]) < 150000}
        self.assertEqual(len([row for row in select(times, verdict="higher")
                              if (row["kernel"], row["size"], row["threads"]) in steady]), len(steady))
        self.assertGreater(len(steady), len(times) / 3)
        done = memstair("compare", FIXTURE, slow, "--fail-over", "10", status=3)
        self.assertRegex(done.stdout, r"\nchase +1.30 ±\d+ +slower")
        memstair("compare", FIXTURE, slow, "--fail-over", "40")
        memstair("compare", slow, FIXTURE, "--fail-over", "10")

    def test_modelled_never_meets_measured(self):
        modelled = select(fixture_rows(), source="model")
        measured = self.save("b.csv", [{**row, "source": "pmu"} for row in modelled])
        self.assertEqual(points(FIXTURE, measured), [])
        self.assertIn("nothing could be checked",
                      memstair("compare", FIXTURE, measured, "--fail-over", "5", status=1).stderr)

    def test_differences_are_shown_and_warned_of(self):
        rows = [row for row in fixture_rows("other") if row["kernel"] in ("", "chase")][:200]
        one(rows, metric="compiler")["note"] = "clang 99"
        for row in select(rows, kernel="chase"):
            row.update(pages="huge", threads="4" if row["metric"] == "page-faults" else "1",
                       note=row["note"].replace("LRU 32K", "LRU 48K"))
        done = memstair("compare", FIXTURE, self.save("b.csv", rows), "--points")
        for warning in ("compiler differs", "page size differs", "threads differ", "settings differ",
                        "it has only"):
            self.assertIn(warning, done.stderr)
        self.assertRegex(done.stdout, r"(?s)^What differs.*clang 99.*Hierarchy.*interval")

    def test_concatenated_files_are_several_runs(self):
        slow = self.save("slow.csv", fixture_rows("slow", 1.3))
        both = FIXTURE.read_text() + slow.read_text()
        self.assertEqual(memstair("compare", "-", input=both).stdout,
                         memstair("compare", FIXTURE, slow).stdout)

    def test_a_fleet_names_its_outliers(self):
        jitter = random.Random(1)
        fleet = [fixture_rows(f"node{i}", jitter.uniform(0.98, 1.02)) for i in range(20)]
        fleet[7] = fixture_rows("all-slow", 1.25)
        fleet[11] = fixture_rows("slow-stores", 2, lambda row: row["kernel"] == "write-linear")
        paths = [self.save(f"{i}.csv", rows) for i, rows in enumerate(fleet)]
        outliers = memstair("compare", *paths).stdout.split("Outliers")[1].splitlines()[2:]
        self.assertEqual([line.split()[0] for line in outliers], ["all-slow", "slow-stores"])


support.main()
