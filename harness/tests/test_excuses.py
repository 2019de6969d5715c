"""A known failure excuses only itself, and a bias is not diluted by a kernel's other cases."""

import shlex
import unittest

from support import BUILD, DriverTest

RUNNER = "--runner", BUILD / "harness/tests/twincheck-runner-two-faults"
LARGE = "floor type=f32 shape=101"
KINDS = {
    "abi": "abi",
    "overread": "overread",
    "underread": "overread",
    "overwrite": "overwrite",
    "underwrite": "overwrite",
    "input_write": "input_write",
    "poison": "poison",
    "unwritten": "unwritten",
}


class KnownTest(DriverTest):
    def known(self, text):
        (self.folder / "known.txt").write_text(text)
        return "--known", self.folder / "known.txt", "--strict-known"


class Excuses(KnownTest):
    def test_an_excused_fault_alone_passes(self):
        for name, kind in KINDS.items():
            with self.subTest(name):
                known = self.known(f"{name} {kind} -- accepted")
                where = ["--where", "in_place=no"] * (name == "input_write")
                report = self.report(0, "run", *RUNNER, "--kernel", name, "--cases", 100, *where,
                                     *known)
                self.assertGreater(report["excused"], 50)

    def test_values_count_beside_an_excused_fault(self):
        for name, kind in {**KINDS, "crash": "crash"}.items():
            with self.subTest(name):
                replay = "replay", *RUNNER, "--kernel", name + "+value", "--no-shrink", LARGE
                self.assertEqual(self.report(1, *replay)["findings"][0]["kind"], kind)
                report = self.report(1, *replay, *self.known(f"* {kind} -- accepted"))
                self.assertEqual([each["kind"] for each in report["findings"]], ["value"])
                self.assertEqual(report["known"][0]["excused"], 1)
                self.expect(0, *replay, *self.known(f"* {kind} -- accepted\n* value -- too"))

    def test_a_finding_shrinks_and_replays_under_its_own_kind(self):
        known = self.known("* abi -- accepted")
        line = "floor type=f32 shape=3x500 in_place=in"
        report = self.report(1, "replay", *RUNNER, "--kernel", "abi+value", line, *known)
        finding, = report["findings"]
        self.assertRegex(finding["case"], r"shape=1\d\d ")
        words = shlex.split(finding["replay"])
        again = self.report(1, *words[words.index("replay"):])
        self.assertEqual([each["kind"] for each in again["findings"]], ["value"])

    def test_excused_hangs_do_not_set_a_kernel_aside(self):
        lines = "floor type=f32 shape=1\n" * 6 + "floor type=f32 shape=2x51\n"
        report = self.report(1, "replay", "-", *RUNNER, "--kernel", "hang+value", "--no-shrink",
                             "--timeout", 0.3, *self.known("* hang -- accepted"), input=lines)
        self.assertEqual(report["excused"], 6)
        self.assertEqual([each["kind"] for each in report["findings"]], ["value"])

    def test_a_slow_kernel_is_not_taken_for_an_excused_hang(self):
        report = self.report(1, "replay", LARGE, *RUNNER, "--kernel", "slow+value", "--no-shrink",
                             *self.known("* hang -- accepted"))
        self.assertEqual([each["kind"] for each in report["findings"]], ["value"])

    def test_files_from_0_1_0_may_name_validate(self):
        line = "floor type=f32 shape=1 invalid=rank"
        self.expect(0, "replay", line, *self.known("* validate -- accepted")[:2])


class Bias(KnownTest):
    def findings(self, status, fault, *more):
        kernel = "requantize_q15.truncation." + fault
        report = self.report(status, "run", "--runner", "faults", "--kernel", kernel, *more)
        return report["findings"]

    def test_the_cause_names_the_choices_that_lean(self):
        finding, = self.findings(1, "unsigned_to_signed")
        self.assertEqual((finding["kind"], finding["cause"]), ("bias", "type=qu8 out_type=qs8"))
        self.assertRegex(finding["case"], "type=qu8 .*out_type=qs8")
        self.findings(0, "unsigned_to_signed", *self.known(finding["known_entry"]))

    def test_a_kernel_that_always_leans_has_no_cause(self):
        self.assertEqual([each["cause"] for each in self.findings(1, "shift")], [""])

    def test_an_entry_excuses_only_the_cases_that_it_describes(self):
        finding, = self.findings(1, "shift", *self.known("* bias out_type=qs8 -- accepted"))
        self.assertRegex(finding["case"], "out_type=qu8|^(?!.*out_type).* type=qu8")

    def test_a_lean_in_the_tail_alone(self):
        finding, = self.findings(1, "in_tail")
        self.assertIn("in the tail", finding["detail"])


if __name__ == "__main__":
    unittest.main()
