"""Installs the last commit as its users would, and uses it with the source gone."""

import os
import shutil
import unittest

import support
from support import TOP, call

EXAMPLES = TOP / "lib" / "examples"


@support.needs("git", "meson", "pkg-config", "gnuplot", "cc", "c++")
@unittest.skipUnless((TOP / ".git").exists(), "it needs a git checkout")
class Install(support.Case):
    def install_and_use(self, source):
        prefix = self.folder / "prefix"
        call("meson", "setup", source / "build", source, f"--prefix={prefix}", "--libdir=lib")
        call("meson", "install", "-C", source / "build")
        shutil.rmtree(source)
        for path in ("share/man/man1/memstair.1", "share/bash-completion/completions/memstair"):
            self.assertTrue((prefix / path).is_file(), path)
        call(prefix / "bin" / "memstair", "run", "--samples", "1", "-o", "s.csv", cwd=self.folder)
        call(prefix / "bin" / "memstair", "plot", "s.csv", "-o", "plots", cwd=self.folder)
        self.assertIn("Load latency", (self.folder / "plots" / "latency.svg").read_text())

        env = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
        for static in ([], ["--static"]):
            flags = call("pkg-config", "--cflags", "--libs", *static, "memstair", env=env).stdout.split()
            for name in ("region", "kernel"):
                call("cc", "-O2", *static, EXAMPLES / f"{name}.c", *flags, "-o", self.folder / name)
            self.assertIn("page-faults", call(self.folder / "region", env=env).stdout)
            self.assertIn(",sum,4096,", call(self.folder / "kernel", "run", "--sizes", "4K", env=env).stdout)

        program = support.build_pair(EXAMPLES / "lookup.cpp", self.folder / "lookup", compiler="c++", env=env)
        self.assert_models(program)

    def assert_models(self, program):
        rows = support.parse(call(program, "run", "map", "--sizes", "20000", "--model-caches", "32K:8").stdout)
        self.assertGreater(support.mean(rows, metric="L1-dcache-load-misses", source="model"), 5)

    def clone(self):
        call("git", "clone", "-q", TOP.as_uri(), self.folder / "clone")
        return self.folder / "clone"

    def test_from_a_git_url(self):
        self.install_and_use(self.clone())

    def test_from_a_dist_archive(self):
        clone = self.clone()
        call("meson", "setup", clone / ".build", clone)
        call("meson", "dist", "-C", clone / ".build", "--no-tests")
        (archive,) = (clone / ".build" / "meson-dist").glob("*.tar.xz")
        shutil.unpack_archive(archive, self.folder)
        shutil.rmtree(clone)
        (source,) = self.folder.glob("memstair-*")
        self.install_and_use(source)

    def test_as_a_subproject(self):
        (self.folder / "subprojects").mkdir()
        (self.folder / "subprojects" / "memstair.wrap").write_text(
            f"[wrap-git]\nurl = {TOP.as_uri()}\nrevision = HEAD\n"
            "[provide]\ndependency_names = memstair, memstair-traced\n")
        (self.folder / "meson.build").write_text(
            "project('mine', 'c', 'cpp')\nexecutable('mine', 'kernel.c', dependencies: dependency('memstair'))\n"
            "plain = executable('lookup', 'lookup.cpp', dependencies: dependency('memstair'))\n"
            "executable('lookup-traced', 'lookup.cpp', dependencies: dependency('memstair-traced'),"
            "link_depends: plain)\n")
        shutil.copy(EXAMPLES / "lookup.cpp", self.folder)
        shutil.copy(EXAMPLES / "kernel.c", self.folder)
        call("meson", "setup", "build", "--force-fallback-for=memstair", cwd=self.folder)
        call("ninja", "-C", "build", cwd=self.folder)
        self.assertIn(",sum,4096,", call(self.folder / "build" / "mine", "run", "--sizes", "4K").stdout)
        self.assert_models(self.folder / "build" / "lookup")


support.main()
