"""Usage: test_bisect.py GIT COMPILER ARGUMENT... Bisects scratch repositories."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from support import BUILD as OUR_BUILD
from support import DRIVER, SOURCE, DriverTest

GIT, *LINK = sys.argv[1:]
del sys.argv[1:]
BUILD = shlex.join([*LINK, "-o", "runner"])
CASE = "floor type=f32 shape=4 in=1,-1.5,2,3"
TRAITS = "broken", "crashes", "declines", "slow", "wrong"


class Repository(DriverTest):
    def setUp(self):
        super().setUp()
        self.top = self.folder / "check out"
        self.scratch = self.folder / "scratch"
        (self.top / "traits").mkdir(parents=True)
        self.scratch.mkdir()
        self.env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        self.env.update(TMPDIR=str(self.scratch), GIT_CONFIG_GLOBAL=os.devnull)
        for role in "AUTHOR", "COMMITTER":
            self.env.update({f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@invalid"})
        self.git("init", "--initial-branch=main")
        (self.top / "kernel.c").write_text(Path(__file__).with_name("kernel.c.in").read_text())
        self.first = self.commit("Start", **dict.fromkeys(TRAITS, 0))

    def git(self, *arguments):
        return subprocess.check_output(
            [GIT, *arguments], cwd=self.top, env=self.env, text=True, stderr=subprocess.STDOUT
        ).strip()

    def commit(self, subject, **traits):
        for name, value in traits.items():
            (self.top / "traits" / f"{name}.h").write_text(f"#define {name.upper()} {value}\n")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def merged_history(self, **fault):
        """The fault comes in on a side branch. Both branches have commits that do not build."""
        self.git("switch", "--create", "side")
        self.commit("Tidy up")
        culprit = self.commit("Go astray", **fault)
        for subject in "Break the side", "Still broken", "And still":
            self.commit(subject, broken=1)
        self.commit("Mend the side", broken=0)
        self.git("switch", "main")
        self.commit("Break main", broken=1)
        self.commit("Mend main", broken=0)
        self.git("merge", "--no-ff", "--message", "Merge", "side")
        self.commit("Finish")
        return culprit

    def arguments(self, *more, good=None, bad="HEAD", build=BUILD, runner="runner"):
        ends = "--good", good or self.first, "--bad", bad
        return "bisect", *ends, "--build", build, "--runner", runner, "--jobs", "1", *more

    def bisect(self, status, *more, **choices):
        arguments = self.arguments(*more, **choices)
        return self.expect(status, *arguments, cwd=self.top / "traits", env=self.env)

    def outcome(self, status, *more, **choices):
        return json.loads(self.bisect(status, *more, "--json", "-", **choices).stdout)


class Finding(Repository):
    def test_a_wrong_result_across_a_merge(self):
        culprit = self.merged_history(wrong=1)
        text = self.bisect(0, CASE).stdout
        self.assertIn(f"first bad commit: {culprit}\n", text)
        for part in "Go astray", "traits/wrong.h", "output0[1] is -1":
            self.assertIn(part, text)
        [logs] = self.scratch.iterdir()
        self.assertIn(str(logs), text)
        self.assertIn("broken on purpose", next(logs.iterdir()).read_text())

        self.git("checkout", culprit)
        subprocess.run(BUILD, shell=True, cwd=self.top, check=True)
        replay = shlex.split(text.split("  replay ")[1])
        self.expect(1, *replay[1:], cwd=self.top)

    def test_an_op_from_a_module(self):
        ops = SOURCE / "harness/tests/modules"
        source = (ops / "runner.c").read_text().replace('"ops.h"', f'"{ops}/ops.h"')
        (self.top / "kernel.c").write_text(source)
        good = self.commit("Write argmax")
        (self.top / "kernel.c").write_text(source.replace("size_t k = 1", "size_t k = 2"))
        culprit = self.commit("Skip an element")
        self.commit("Finish")
        report = self.outcome(0, "--module", OUR_BUILD / "harness/tests/modules/none.so",
                              "--kernel", "right_first", "--cases", "20", good=good)
        self.assertEqual(report["first_bad_commit"], culprit)

    def test_a_slow_commit_across_a_merge(self):
        culprit = self.merged_history(slow=1)
        report = self.outcome(0, CASE, "--slower", "20")
        self.assertEqual(report["first_bad_commit"], culprit)
        self.assertEqual(report["files"], ["traits/slow.h"])
        self.assertIn("skip", [step["mark"] for step in report["steps"]])

    def test_without_a_case_it_finds_the_new_failure(self):
        culprit = self.commit("Truncate", wrong=1)
        self.commit("Finish")
        report = self.outcome(0, "--cases", "20")
        self.assertEqual(report["first_bad_commit"], culprit)
        self.assertRegex(report["findings"][0]["case"], "^floor type=f32 shape=1 in=-")

    def test_without_a_case_it_finds_the_slower_workload(self):
        culprit = self.commit("Repeat", slow=1)
        report = self.outcome(0, "--slower", "20", "--op", "floor", "--where", "shape[-1]<64")
        self.assertEqual(report["first_bad_commit"], culprit)

    def test_in_a_worktree_of_a_shallow_clone(self):
        self.commit("Too old for the clone")
        good = self.commit("Tidy up")
        culprit = self.commit("Truncate", wrong=1)
        self.git("clone", "--depth=2", self.top.as_uri(), "shallow")
        self.git("-C", "shallow", "worktree", "add", "--detach", "../linked")
        self.top = self.top / "linked"
        self.commit("On no branch")
        self.assertEqual(self.outcome(0, CASE, good=good)["first_bad_commit"], culprit)

    def test_a_vector(self):
        culprit = self.commit("Truncate", wrong=1)
        self.expect(0, "golden", "--out", self.folder / "set", CASE)
        [case] = (self.folder / "set").rglob("case.txt")
        report = self.outcome(0, case.parent)
        self.assertEqual(report["first_bad_commit"], culprit)
        self.assertIn(" verify ", report["findings"][0]["replay"])

    def test_skips_leave_a_range(self):
        hashes = [
            self.commit("Withdraw", declines=1),
            self.commit("Crash", declines=0, crashes=1, wrong=1),
            self.commit("Make nothing", crashes=0, idle=1),
            self.commit("Recover", idle=0),
        ]
        result = self.bisect(1, CASE, build=f"grep -qs 1 traits/idle.h || {BUILD}")
        self.assertNotIn("first bad commit", result.stdout)
        for commit in hashes:
            self.assertIn(commit, result.stdout)
        for remark in "not written yet", "another way (floor: crash)", "makes no":
            self.assertIn(remark, result.stderr)

    def test_a_case_that_never_worked_blames_nobody(self):
        before = self.commit("Withdraw", declines=1)
        self.commit("Add it", declines=0, wrong=1)
        self.assertIn("never have worked", self.bisect(1, CASE, good=before).stdout)


class Ends(Repository):
    def complains(self, pattern, *more, **choices):
        self.assertRegex(self.bisect(2, *more, **choices).stderr, pattern)

    def test_both_ends_are_checked(self):
        fine = self.commit("Tidy up")
        wrong = self.commit("Truncate", wrong=1)
        self.commit("Finish")
        self.complains("the bad commit .*: passes", CASE, bad=fine)
        self.complains("the good commit .*: fails", CASE, good=wrong)
        self.complains(r"not more than 5% slower \(\+0.0%", CASE, "--slower", "5", bad=fine)
        self.complains("(?s)no way.*does not build", CASE, build="echo no way; false")

    def test_a_good_commit_on_a_branch_with_a_fix(self):
        self.commit("Truncate", wrong=1)
        self.git("switch", "--create", "fixed")
        self.commit("Fix", wrong=0)
        self.git("switch", "main")
        self.commit("Finish")
        self.complains("merge base .* is bad", CASE, good="fixed")

    def test_bad_usage(self):
        last = self.commit("Finish")
        self.complains("no commit '--all'", CASE, good="--all")
        self.complains("same commit", CASE, good="HEAD")
        self.complains("swapped", CASE, good=last, bad=self.first)
        self.refuses("--good", "bisect", "--bad", "HEAD")
        ends = "bisect", "--good", self.first, "--bad", "HEAD"
        self.refuses("--build", *ends, "--runner", "runner")
        self.refuses("not twincheck", *ends, CASE, cwd=self.top, env=self.env)
        outside = {**self.env, "GIT_CEILING_DIRECTORIES": str(self.folder)}
        self.refuses("checkout", *ends, cwd=self.scratch, env=outside)


class Clones(Repository):
    """As CI makes them."""

    def setUp(self):
        super().setUp()
        self.git("config", "uploadpack.allowFilter", "true")
        self.commit("Tidy up")
        self.git("tag", "v1")
        self.culprit = self.commit("Truncate", wrong=1)
        self.commit("Finish")
        self.remote = self.top
        self.env.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="protocol.file.allow",
                        GIT_CONFIG_VALUE_0="always")

    def clone(self, *options):
        self.git("clone", *options, self.remote.as_uri(), self.folder / "clone")
        self.top = self.folder / "clone"

    def shallow_clone(self):
        self.clone("--depth=1")
        self.git("fetch", "--depth=1", "origin", "tag", "v1")

    def finds_the_culprit(self, **choices):
        def files():
            return {path: path.read_bytes() for path in self.top.rglob("*") if path.is_file()}

        before = files()
        report = self.outcome(0, CASE, good="v1", **choices)
        self.assertEqual(report["first_bad_commit"], self.culprit)
        self.assertEqual(report["files"], ["traits/wrong.h"])
        self.assertEqual(files(), before)

    def test_shallow_and_detached(self):
        self.shallow_clone()
        self.git("checkout", "--detach", "v1")
        self.git("branch", "--delete", "--force", "main")
        self.finds_the_culprit(bad="origin/main")

    def test_history_that_cannot_be_had_is_refused(self):
        self.shallow_clone()
        self.assertIn("--unshallow --tags", self.bisect(2, CASE, good="HEAD~2").stderr)
        shutil.rmtree(self.remote)
        said = self.bisect(2, CASE, good="v1").stderr
        self.assertRegex(said, "git fetch --unshallow.*does not appear.*the repository exists")

    def test_without_blobs(self):
        self.clone("--filter=blob:none")
        self.finds_the_culprit()

    def test_without_trees(self):
        self.clone("--filter=tree:0")
        self.finds_the_culprit()
        shutil.rmtree(self.remote)
        self.assertNotIn("does not build", self.bisect(2, CASE, good="v1").stderr)

    @unittest.skipUnless(shutil.which("git-lfs"), "no Git LFS")
    def test_large_files(self):
        self.env["GIT_CONFIG_GLOBAL"] = str(self.folder / "settings")
        self.git("lfs", "install", "--skip-repo")
        self.git("lfs", "track", "traits/*.h")
        self.git("add", "--renormalize", ".")
        self.commit("Mend", wrong=0, declines="(0)")
        self.git("tag", "--force", "v1")
        self.commit("Tidy up", declines="(0 + 0)")
        self.culprit = self.commit("Truncate", wrong=1)
        self.commit("Finish", declines=0)
        self.clone()
        self.finds_the_culprit()

    def test_a_submodule_with_a_relative_address(self):
        self.git("clone", ".", "../library")
        self.git("submodule", "add", "../library")
        self.commit("Mend", wrong=0)
        self.git("tag", "--force", "v1")
        self.culprit = self.commit("Truncate", wrong=1)
        build = f"git submodule update --init && test -f library/kernel.c && {BUILD}"
        self.git("config", "--remove-section", "submodule.library")
        self.finds_the_culprit(build=build)
        self.clone()
        self.finds_the_culprit(build=build)

    def test_a_runner_named_through_a_link(self):
        subprocess.run(BUILD, shell=True, cwd=self.top, check=True)
        (self.folder / "link").symlink_to(self.top)
        self.finds_the_culprit(runner=self.folder / "link/runner")


class LeavesNoTrace(Repository):
    def setUp(self):
        super().setUp()
        self.culprit = self.commit("Truncate", wrong=1)
        self.commit("Tidy up")
        self.commit("Finish")
        self.git("bisect", "start", "main", self.first)
        (self.top / "staged").write_text("staged\n")
        self.git("add", "staged")
        (self.top / "kernel.c").write_text("half an edit")
        (self.top / "runner").write_text("the user's own build")
        # As in a hook.
        self.env["GIT_INDEX_FILE"] = str(self.top / ".git/index")
        self.before = self.snapshot()

    def snapshot(self):
        files = (path for path in self.top.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    def tearDown(self):
        self.assertEqual(self.snapshot(), self.before)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_after_a_search(self):
        self.assertEqual(self.outcome(0, CASE, bad="main")["first_bad_commit"], self.culprit)

    def test_after_ctrl_c(self):
        note = self.folder / "pid"
        stall = f"sleep 100 & echo $! >{shlex.quote(str(note))}; wait"
        build = f"if git bisect log; then {stall}; fi; {BUILD}"  # once the ends are done
        command = [*DRIVER, *self.arguments(CASE, bad="main", build=build)]
        with subprocess.Popen(command, cwd=self.top, env=self.env) as driver:
            while driver.poll() is None and not (note.exists() and note.read_text()):
                time.sleep(0.02)
            driver.send_signal(signal.SIGINT)
        self.assertEqual(driver.returncode, -signal.SIGINT)
        status = Path("/proc", note.read_text().strip(), "status")
        self.assertTrue(not status.exists() or "zombie" in status.read_text())


if __name__ == "__main__":
    unittest.main()
