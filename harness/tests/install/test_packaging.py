"""Builds the working tree as others get it: from a git URL, from a tarball and as a subproject.

`.ci/run packaging` runs this. It is too slow for `meson test`.
"""

import json
import os
import platform
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tutorial import C_SECTIONS, OPS, SOURCE, TutorialTest, blocks, write_file

CROSS = "" if platform.machine() == "aarch64" else "--cross-file cross/aarch64.ini"


def commit_working_tree(repository):
    names = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"],
                                    cwd=SOURCE, text=True)
    for name in names.split("\0"):
        if (SOURCE / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, repository / name)
    settings = "-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false"
    subprocess.run(f"git init -q && git add -Af && git {settings} commit -qm snapshot",
                   shell=True, cwd=repository, check=True)


class Packaging(TutorialTest):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        commit_working_tree(self.folder / "origin")
        self.url = (self.folder / "origin").as_uri()
        self.environment = dict(os.environ, HOME=str(self.folder))
        self.project = self.folder / "my project"
        self.project.mkdir()

    def move_prefix(self, pkg_config_folder):
        prefix = (self.folder / "twincheck").rename(self.folder / "moved here")
        self.environment["PATH"] = f"{prefix / 'bin'}:{os.environ['PATH']}"
        self.environment["PKG_CONFIG_PATH"] = str(prefix / pkg_config_folder)
        return prefix

    def write_example(self):
        for title in "A first kernel", "With Meson":
            write_file(self.project, blocks(title)[0][1])
        shutil.copytree(SOURCE / "cross", self.project / "cross")

    def write_op_example(self):
        for language, text in blocks("A gated activation", OPS) + blocks("With Meson", OPS):
            if language != "console":
                write_file(self.project, text)

    def introspect(self, what):
        return json.loads(self.shell(f"meson introspect build --{what}", self.project))

    def check_headers(self, include):
        headers = sorted(path.relative_to(include) for path in include.rglob("*.h"))
        self.assertIn(Path("twincheck/runner.h"), headers)
        self.environment["CPATH"] = str(include)
        for index, header in enumerate(headers):
            (self.folder / f"header{index}.cpp").write_text(f"#include <{header}>\n")
        for compiler in "g++", "clang++":
            for language in "-std=c++17", "-std=c++20":
                self.shell(f"{compiler} {language} -fsyntax-only -Wall -Wextra -Wpedantic -Werror "
                           "header*.cpp", self.folder)

    def test_tarball(self):
        self.shell(f"""
            git clone -q {self.url} clone
            meson setup dist clone -Dtests=false -Ddriver=none
            meson dist -C dist --no-tests --formats gztar
            tar xf dist/meson-dist/twincheck-*.tar.gz
            rm -rf origin clone dist""", self.folder)
        (source,) = self.folder.glob("twincheck-*")
        install = blocks("Install")[0][1]
        install = install.replace("--cross-file cross/aarch64.ini", f"{CROSS} -Doptimization=0")
        self.shell(f"{install}twincheck run --cases 10; pkg-config --libs twincheck-runner", source)
        shutil.rmtree(source)

        prefix = self.move_prefix("lib/pkgconfig")
        for title in C_SECTIONS:
            self.follow(title, self.project)
        self.follow_cpp(self.project)
        self.write_example()
        self.shell(f'meson setup build {CROSS} --pkg-config-path "$PKG_CONFIG_PATH"; '
                   "meson test -C build", self.project)
        self.follow("With CMake", self.project)
        self.check_headers(prefix / "include")

        self.follow_ops(self.project)
        self.follow_ops_in_cpp(self.project)
        self.write_op_example()
        self.shell(f'meson setup ops {CROSS} --pkg-config-path "$PKG_CONFIG_PATH" '
                   '--build.pkg-config-path "$PKG_CONFIG_PATH"; meson test -C ops', self.project)

    def test_clone_with_other_folders(self):
        self.shell(f"""
            git clone -q {self.url} 'a clone'
            cd 'a clone'
            meson setup build {CROSS} -Doptimization=0 -Dtests=false --prefix ~/twincheck \\
                --bindir tools/bin --libexecdir ~/twincheck/tools/'our runners' --libdir lib/arm64
            meson install -C build
            test -z "$(git status --porcelain)"
            rm -rf ../'a clone' ../origin""", self.folder)
        prefix = self.move_prefix("lib/arm64/pkgconfig")
        self.environment["PATH"] = f"{prefix / 'tools/bin'}:{os.environ['PATH']}"
        self.shell("twincheck run --cases 10; twincheck list --runner faults", self.project)
        self.follow("A first kernel", self.project)
        self.environment["twincheck_DIR"] = str(prefix / "lib/arm64/cmake/twincheck")
        self.follow("With CMake", self.project)

    def test_subproject(self):
        self.write_example()
        write_file(self.project, blocks("With Meson")[1][1].replace("REPOSITORY", self.url))
        self.shell(f"meson setup build {CROSS} --wrap-mode forcefallback; ninja -C build; "
                   "meson test -C build", self.project)
        self.assertEqual([test["name"] for test in self.introspect("tests")], ["conformance"])
        self.assertEqual(self.introspect("installed"), {})
        self.assertEqual(list((self.project / "build").rglob("libtwincheck-neon.a")), [])

        options = {option["name"]: option["value"] for option in self.introspect("buildoptions")}
        self.assertEqual((options["optimization"], options["pkgconfig.relocatable"]), ("0", False))
        commands = json.loads((self.project / "build/compile_commands.json").read_text())
        (ours,) = [entry["command"] for entry in commands if entry["file"] == "../leaky_relu.c"]
        self.assertNotRegex(ours, "-std=|-ffp-contract|-Wextra|-Wshadow|_GNU_SOURCE|TW_VERSION")

        self.shell("sed -i 's/i + 4 <= count/i < count/' leaky_relu.c", self.project)
        self.assertIn("FAIL leaky_relu_f32: over",
                      self.shell("meson test -C build --verbose", self.project, 1))

        self.write_op_example()
        self.assertRegex(self.shell("meson test -C build --verbose", self.project),
                         r"swiglu: \d{4} ok, 0 bad")


if __name__ == "__main__":
    unittest.main()
