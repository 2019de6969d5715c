"""Installs this build, moves it to a path with a space, and uses it from there."""

import importlib.util
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tutorial import C_SECTIONS, OPS, SCALABLE, SOURCE, TutorialTest, blocks, write_file

MESON, *COMPILER = sys.argv[1:]


class Installed(TutorialTest):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name)
        cls.root = cls.folder / "moved here"
        subprocess.run([MESON, "install", "--quiet", "--no-rebuild", "-C", os.environ["TEST_BUILD"],
                        "--destdir", cls.folder / "first"], check=True)
        (cls.folder / "first").rename(cls.root)

        # The tutorial's tools, as this build has them.
        tools = cls.folder / "tools"
        tools.mkdir()
        emulator = shutil.which("qemu-aarch64-static") or shutil.which("qemu-aarch64") or "env"
        commands = {"aarch64-linux-gnu-gcc": [shutil.which(COMPILER[0]), *COMPILER[1:]],
                    "qemu-aarch64-static": [emulator]}
        if cpp := shutil.which("aarch64-linux-gnu-g++"):
            sanitizers = [word for word in COMPILER if word.startswith("-fsanitize")]
            commands["aarch64-linux-gnu-g++"] = [cpp, *sanitizers]
        for name, words in commands.items():
            (tools / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            (tools / name).chmod(0o755)
        cls.environment = dict(
            os.environ,
            PATH=f"{cls.find('twincheck-import-onnx').parent}:{tools}:{os.environ['PATH']}",
            PKG_CONFIG_PATH=str(cls.find("twincheck-runner.pc").parent),
        )

    @classmethod
    def find(cls, name):
        (path,) = cls.root.rglob(name)
        return path

    def test_driver_finds_its_runners(self):
        self.assertIn("moved here", self.shell("command -v twincheck", self.folder))
        self.shell("twincheck run --op floor --cases 20 --jobs 1", self.folder)
        self.assertIn("tail_dropped", self.shell("twincheck list --runner faults", self.folder))

    def test_driver_is_found_through_a_link(self):
        self.shell('ln -s "$(command -v twincheck)" link; ./link replay "floor type=f32 shape=4"',
                   self.folder)

    def test_archives_are_whole(self):
        for name in ("ops", "ref", "neon", "runner"):
            self.assertEqual(self.find(f"libtwincheck-{name}.a").read_bytes()[:8], b"!<arch>\n")

    def test_tutorial(self):
        for title in C_SECTIONS:
            self.follow(title, self.folder)
        with self.subTest("C++"):
            if not shutil.which("aarch64-linux-gnu-g++"):
                self.skipTest("no C++ compiler for aarch64")
            self.follow_cpp(self.folder)

    @unittest.skipUnless(shutil.which("cmake") and shutil.which("make"), "no cmake or make")
    def test_cmake(self):
        project = self.folder / "cmake project"
        write_file(project, blocks("A first kernel")[0][1])
        self.follow("With CMake", project)
        # The driver must not be sent through the project's emulator.
        output = self.shell("""
            sed -i 's/i + 4 <= count/i < count/' leaky_relu.c
            cmake build-cmake -DCMAKE_CROSSCOMPILING_EMULATOR=false
            cmake --build build-cmake
            ctest --test-dir build-cmake --output-on-failure""", project, 8)
        self.assertIn("FAIL leaky_relu_f32: over", output)

    @unittest.skipUnless(shutil.which("cmake") and shutil.which("make"), "no cmake or make")
    def test_cmake_has_every_target_and_a_version(self):
        project = self.folder / "cmake targets"
        write_file(project, blocks("The libraries without the harness")[0][1])
        for _, text in blocks("A gated activation", OPS)[:2]:
            write_file(project, text)
        write_file(project, """# CMakeLists.txt
            cmake_minimum_required(VERSION 3.17)
            project(targets C)
            find_package(twincheck ${WANTED} REQUIRED)
            find_package(twincheck REQUIRED)
            add_executable(direct direct.c)
            target_link_libraries(direct twincheck::neon twincheck::ref -static)
            add_library(swiglu MODULE swiglu_module.c)
            target_link_libraries(swiglu twincheck::module)""")
        output = self.shell("""
            CC=aarch64-linux-gnu-gcc cmake -B arm -DCMAKE_SYSTEM_NAME=Linux -DWANTED=0.1
            cmake --build arm --target direct; qemu-aarch64-static arm/direct
            cmake -B native; cmake --build native --target swiglu
            twincheck list --module native/libswiglu.so --op swiglu""", project)
        self.assertIn("1.1250, exactly 1.1250", output)
        self.assertIn("swish(x) * y", output)
        self.assertIn("compatible", self.shell("cmake native -DWANTED=99 2>&1", project, 1))

    def test_shared_libraries(self):
        project = self.folder / "dynamic"
        write_file(project, blocks("A first kernel")[0][1])
        # As packages unpack: all under usr.
        self.shell("""
            pkg-config --cflags --libs twincheck-runner >flags
            cc=aarch64-linux-gnu-gcc libraries='a root/usr/lib/aarch64-linux-gnu'
            mkdir -p 'our libs' old "$libraries"
            for name in libc.so.6 libm.so.6; do
                cp "$($cc -print-file-name=$name)" "$libraries"
            done
            cp "$($cc -print-file-name=ld-linux-aarch64.so.1)" 'a root/usr/lib'
            echo 'float one(void) { return 1; }' >one.c
            library() {
                echo "$1 { global: one; };" >versions
                $cc -shared -fPIC -Wl,--version-script=versions one.c -o "$2"
            }
            library NEW 'our libs/libone.so'; library OLD old/libone.so
            library NEW "$libraries/libtwo.so"
            sed -i 's/in.i. \\* alpha/(in[i] * alpha + one())/' leaky_relu.c
            sed -i '1a float one(void);' leaky_relu.c
            $cc leaky_relu.c @flags -Wl,--no-as-needed -L'our libs' -L"$libraries" -lone -ltwo \\
                -o runner""", project)

        def run(options, status=2):
            command = f"twincheck run --runner ./runner --cases 20 --jobs 1 {options} 2>&1"
            return self.shell(command, project, status)

        self.assertIn("needs libone.so, libtwo.so, which the loader cannot find", run(""))
        self.assertIn("needs libone.so, which", run("--sysroot 'a root'"))
        self.assertIn("newer libraries than the loader found (version `NEW' not found)",
                      run("--sysroot 'a root' --library-path old"))
        self.assertIn("old lacks the runner's loader", run("--sysroot old"))
        self.assertIn("--library-path: absent is not a folder", run("--library-path old:absent"))
        output = run("--sysroot 'a root' --library-path 'our libs:old'", 1)
        self.shell(re.search(r"^ +replay +(.*)", output, re.M)[1], project, 1)
        self.assertIn("--sysroot cannot apply",
                      self.shell("twincheck run --exec true --sysroot old 2>&1", project, 2))

    def test_tutorial_on_ops(self):
        self.follow_ops(self.folder)
        sources = [text for language, text in blocks("A gated activation", OPS) if language == "c"]
        self.assertLess("".join(sources).count("\n"), 80)

    @unittest.skipIf(platform.machine() == "aarch64", "needs QEMU's vector lengths")
    def test_tutorial_on_scalable_kernels(self):
        self.follow("An example", self.folder, SCALABLE)

    def test_tutorial_shows_the_example(self):
        for title, name in ("A first kernel", "leaky_relu.c"), ("With Meson", "meson.build"), \
                ("With CMake", "CMakeLists.txt"):
            text = (SOURCE / "harness/runners/examples" / name).read_text()
            self.assertEqual(blocks(title)[0][1], text)
            self.assertLess(text.count("\n"), 50)

    def test_man_page_has_every_option_of_every_command(self):
        page = self.find("twincheck.1").read_text().replace(r"\-", "-").replace(r"\&", "")
        parts = {part.split()[0]: part for part in page.split("\n.SS twincheck ")[1:]}
        usage = self.shell("twincheck --help", self.folder)
        self.assertEqual(list(parts), re.findall(r"^  ([a-z]+)  ", usage, re.M))
        for command, part in parts.items():
            text = self.shell(f"twincheck {command} --help", self.folder)
            self.assertEqual(re.findall(r"^\\fB(--[\w-]+)", part, re.M),
                             re.findall(r"^  (--[\w-]+)", text, re.M))

    @unittest.skipUnless(shutil.which("groff"), "no groff")
    def test_man_page_renders(self):
        page = shlex.quote(str(self.find("twincheck.1")))
        self.assertEqual(self.shell(f"groff -man -ww -z {page} 2>&1", self.folder), "")
        self.assertIn("--where 'KEY=VALUE",
                      self.shell(f"groff -man -Tutf8 -P-cbou {page}", self.folder))

    @unittest.skipUnless(importlib.util.find_spec("onnx"), "no onnx module")
    def test_importer_finds_its_modules(self):
        self.assertIn("--out", self.shell("twincheck-import-onnx --help", self.folder))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
