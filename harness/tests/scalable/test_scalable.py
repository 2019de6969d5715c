"""Vector lengths, the state of SVE and SME, and the choice of emulator."""

import os
import shlex
import shutil
import subprocess
import unittest

from support import BUILD, DriverTest, twincheck

RUNNER = BUILD / "harness/tests/scalable/scalable-runner"
QEMU = shutil.which(os.environ.get("TWINCHECK_QEMU", "qemu-aarch64-static")) or "qemu-aarch64"
LENGTHS = ["128", "256", "512", "1024", "2048"]
OURS = ["--runner", RUNNER, "--qemu", QEMU, "--kernel"]
FAULTS = ["--runner", "faults", "--qemu", QEMU, "--kernel"]


def has_all(*selection):
    return "a newer QEMU" not in twincheck("list", *selection).stdout


HAS_SME = has_all(*OURS, "sme_unruly")
HAS_SME_ALONE = has_all(*FAULTS, "add_sme_alone")


def checked(report, key="vl"):
    (kernel,) = report["kernels"]
    return {row["value"]: row["checked"] for row in kernel["lengths"]
            if row["key"] == key and row["checked"] > 0}


def not_run(report, kernel):
    return [row["reason"] for row in report["not_run"] if row["kernel"] == kernel]


class Lengths(DriverTest):
    def run_kernel(self, status, kernel, *options):
        return self.report(status, "run", *OURS, kernel, "--cases", 20, *options)

    def test_each_length_gets_its_cases(self):
        counts = checked(self.run_kernel(0, "right"))
        self.assertEqual(list(counts), LENGTHS)
        self.assertGreaterEqual(min(counts.values()), 20)

    def test_shards_share_them(self):
        paths = [self.folder / name for name in ("1.json", "2.json")]
        for shard, path in enumerate(paths, 1):
            twincheck("run", *OURS, "right", "--cases", 20, "--shard", f"{shard}/2", "--json", path)
        counts = checked(self.report(0, "merge", *paths))
        self.assertEqual(list(counts), LENGTHS)
        self.assertGreaterEqual(min(counts.values()), 20)

    def test_a_kernel_may_remember_the_length_from_the_start(self):
        self.assertEqual(list(checked(self.run_kernel(0, "remembers"))), LENGTHS)

    def test_a_finding_names_the_length_and_replays_at_it(self):
        (finding,) = self.run_kernel(1, "eight_lanes")["findings"]
        self.assertEqual(finding["cause"], "type=f32 vl=128")
        self.assertRegex(finding["case"], r"^floor type=f32 shape=5 vl=128 in=")
        self.expect(1, *shlex.split(finding["replay"])[1:])
        self.expect(0, "replay", *OURS, "eight_lanes", finding["case"].replace("=128", "=256"))
        known = self.folder / "known"
        known.write_text(finding["known_entry"])
        self.run_kernel(0, "eight_lanes", "--known", known)

    def test_sizes_lie_beside_multiples_of_the_length(self):
        report = self.report(1, "run", *OURS, "one_beyond", "--cases", 100, "--no-shrink")
        self.assertGreaterEqual(report["failed"], 3)
        self.assertTrue(all("vl=2048" in each["cause"] for each in report["findings"]))

    def test_a_kernel_for_one_length(self):
        report = self.run_kernel(0, "built_for_256")
        self.assertEqual((list(checked(report)), not_run(report, "built_for_256")), (["256"], []))
        report = self.report(0, "replay", *OURS, "built_for_256", "floor type=f32 shape=99")
        self.assertEqual(checked(report), {"256": 1})
        report = self.run_kernel(0, "built_for_256,right", "--cpu", "max,sve128=on")
        self.assertIn("lacks the vector length", not_run(report, "built_for_256")[0])

    def test_lengths_that_a_kernel_declines_are_not_run(self):
        self.assertEqual(not_run(self.run_kernel(0, "only_512"), "only_512"),
                         ["at vl=128|256|1024|2048, where it declines every case"])

    def test_where_picks_lengths(self):
        report = self.run_kernel(0, "eight_lanes", "--where", "vl=256|1024")
        self.assertEqual(list(checked(report)), ["256", "1024"])
        self.refuses("128", "replay", "floor type=f32 shape=1 vl=384")

    def test_a_board_has_some_lengths(self):
        board = ["run", "--exec", shlex.join([QEMU, "-cpu", "max,sve256=on", str(RUNNER)]),
                 "--cases", 20, "--kernel"]
        report = self.report(0, *board, "right")
        self.assertEqual(list(checked(report)), ["128", "256"])
        self.assertEqual(not_run(report, "right"), ["at vl=512|1024|2048, which the CPU lacks"])
        self.assertEqual(self.report(1, *board, "eight_lanes")["findings"][0]["cause"],
                         "type=f32 vl=128")

    def test_other_kernels_ignore_the_length(self):
        report = self.report(1, "replay", *FAULTS, "floor_f32.*.remainder", "--cpu", "cortex-a53",
                             "floor type=f32 shape=9 vl=2048 svl=128")
        self.assertNotIn("vl", report["findings"][0]["case"] + report["findings"][0]["cause"])

    def test_threads_get_the_length(self):
        line = "fully_connected type=f32 shape=4x9 shape1=70x9 split=0,2 threads=2"
        command = shlex.join([QEMU, str(BUILD / "harness/twincheck-runner")])
        self.expect(0, "replay", "--exec", command, "--kernel", "fully_connected_sve2", "-",
                    input=f"{line} vl=128\n{line} vl=1024\n")


class Measuring(DriverTest):
    def bench(self, *lines):
        return self.report(0, "bench", "--qemu", QEMU, "--cpu", "max", "-",
                           input="\n".join(lines))["results"]

    def test_dispatch_picks_a_scalable_kernel_where_it_is_faster(self):
        short, long, longer = self.bench(*(f"floor type=f32 shape=8192 vl={bits}"
                                           for bits in (128, 512, 2048)))
        self.assertEqual([each["kernel"] for each in (short, long, longer)],
                         ["floor_f32", "floor_f32_sve2", "floor_f32_sve2"])
        self.assertLess(long["instructions"], short["instructions"])
        self.assertLess(3 * longer["instructions"], long["instructions"])

    def test_coverage_adds_up_the_lengths(self):
        def lines_reached(*lengths):
            path = self.folder / "lcov.info"
            self.expect(0, "replay", "--qemu", QEMU, "--kernel", "floor_f32_sve2", "--lcov", path,
                        "-", input="".join(f"floor type=f32 shape=16 vl={n}\n" for n in lengths))
            record = path.read_text().split("floor_sve2.c")[1].split("end_of_record")[0]
            return {line for line in record.split() if line[:3] == "DA:" and line[-2:] != ",0"}

        # Sixteen elements are four whole vectors at the one length, and a tail at the other.
        both = lines_reached(128, 2048, 128)
        self.assertEqual(both, lines_reached(128) | lines_reached(2048))
        self.assertGreater(both, lines_reached(2048))


class State(DriverTest):
    def details(self, kernels, line):
        report = self.report(1, "replay", *FAULTS, kernels, "--no-shrink", line)
        return {each["kernel"].split(".")[-1]: each.get("detail") for each in report["findings"]}

    def test_registers_are_poisoned_whole_and_the_length_is_watched(self):
        found = self.details("floor*sve.*never_set,*.vector_length",
                             "floor type=f32 shape=50 vl=512")
        self.assertEqual(found.keys(),
                         {"never_set", "ffr_never_set", "upper_lanes_never_set", "vector_length"})
        self.assertEqual(found["vector_length"], "run changed the vector length")

    @unittest.skipUnless(HAS_SME, "needs a newer QEMU")
    def test_sme_faults_are_named(self):
        found = self.details("add_sme.sme_state.*,add_sme.abi*",
                             "add type=f32 shape=9 shape1=9 vl=128 svl=2048")
        self.assertIn("ZA", found.pop("za_not_zeroed"))
        self.assertEqual(found, {
            "streaming_left_on": "run left streaming mode on",
            "za_left_on": "run left ZA on",
            "d8_to_d15_across_modes": "run did not restore d8 d9 d10 d11 d12 d13 d14 d15",
            "neon_in_streaming_mode":
                "run executed a NEON instruction in streaming mode, on a CPU without FA64"})
        report = self.report(1, "replay", *OURS, "sme_packer", "floor type=f32 shape=1")
        self.assertEqual(report["findings"][0]["detail"], "prepare left ZA on")

    @unittest.skipUnless(HAS_SME, "needs a newer QEMU")
    def test_a_kernel_that_declares_fa64_gets_it_and_both_lengths_vary(self):
        report = self.report(0, "run", *OURS, "sme_fa64", "--cases", 10)
        self.assertEqual([list(checked(report, key)) for key in ("vl", "svl")], [LENGTHS] * 2)

    @unittest.skipUnless(HAS_SME, "needs a newer QEMU")
    def test_a_fault_or_a_hang_in_streaming_mode_costs_one_case(self):
        lines = "".join(f"floor type=f32 shape={size} svl=2048\n" for size in (6, 4, 5, 7))
        report = self.report(1, "replay", *OURS, "sme_unruly", "--no-shrink", "--timeout", 0.3, "-",
                             input=lines)
        self.assertEqual((report["passed"], report["failed"]), (2, 2))
        self.assertEqual({each["kind"] for each in report["findings"]}, {"crash", "hang"})

    @unittest.skipUnless(HAS_SME_ALONE, "needs QEMU 11")
    def test_sve_on_a_core_with_sme_alone(self):
        self.assertEqual(
            list(self.details("add_sme_alone*", "add type=f32 shape=9 shape1=9 vl=none").values()),
            ["run executed an SVE instruction outside streaming mode, on a CPU with SME alone"])


class Emulator(DriverTest):
    def test_reports_name_its_version(self):
        said = subprocess.run([QEMU, "--version"], capture_output=True, text=True, check=True)
        name = f"QEMU {said.stdout.split()[2]}"
        run = ["run", *OURS, "built_for_256", "--cases", 1]
        self.assertEqual(self.report(0, *run)["emulators"], [name])
        self.assertIn(f"\nemulator {name}\n", self.expect(0, *run).stdout)

    def test_it_must_exist_and_be_ours_to_start(self):
        self.refuses("cannot find QEMU (/nowhere)", "run", "--qemu", "/nowhere")
        self.refuses("--qemu cannot apply", "run", "--qemu", QEMU, "--exec", "true")

    @unittest.skipIf(HAS_SME, "needs a QEMU that computes SMOPA wrongly")
    def test_its_bug_is_no_finding(self):
        for command in ["run"], ["replay", "floor type=f32 shape=6"], ["bench", "--cpu", "max"]:
            result = self.refuses("computes SME's SMOPA wrongly", *command, *OURS, "sme_unruly")
            self.assertIn("--qemu", result.stderr)
            self.assertNotIn("FAIL", result.stdout)


if __name__ == "__main__":
    unittest.main()
