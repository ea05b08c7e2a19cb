"""An installed Klamm works away from its checkout and its build, however it got there."""

import pathlib
import re

from support import KLAMM, ROOT
from user_project import WITH_FIND_PACKAGE, UserProject

BUILD = KLAMM.parent
GLIBC = {"libc", "libm", "libdl", "librt", "libpthread", "libresolv"}


class Installed(UserProject):
    def check(self, prefix):
        klamm = prefix / "bin/klamm"
        self.assertIn("Harm shown", self._finish([klamm, "run", "acks-one"], 0, env={}).stdout)
        for path in (prefix / "lib/cmake").rglob("*.cmake"):
            self.assertNotIn(str(ROOT), path.read_text())
        self.build_and_test(WITH_FIND_PACKAGE, f"-DCMAKE_PREFIX_PATH={prefix}")

    def package(self, generator, pattern):
        self._finish(["cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder], 0)
        (package,) = self.folder.glob(pattern)
        return package

    def test_cmake_install_and_then_moved(self):
        self._finish(["cmake", "--install", BUILD, "--prefix", self.folder / "first"], 0)
        self.check((self.folder / "first").rename(self.folder / "moved here"))

    def test_a_project_may_ask_for_an_earlier_version_but_not_a_later(self):
        self._finish(["cmake", "--install", BUILD, "--prefix", self.folder / "prefix"], 0)
        version = self._finish([KLAMM, "--version"], 0).stdout.split()[1]
        major, minor, _ = map(int, version.split("."))
        for asked, status in (("0.1", 0), (version, 0), (f"{major}.{minor + 1}", 1)):
            lists = f"cmake_minimum_required(VERSION 3.25)\nproject(p CXX)\nfind_package(klamm {asked} REQUIRED)\n"
            self.write("project/CMakeLists.txt", lists)
            prefix = f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}"
            self._finish(["cmake", "-S", "project", "-B", "build", "-G", "Ninja", prefix], status)

    def test_debian_package(self):
        package = self.package("DEB", "klamm_*.deb")
        fields = self._finish(["dpkg-deb", "--field", package], 0).stdout
        self.assertRegex(fields, r"Depends: .*libisal2")
        self.assertRegex(fields, r"Suggests: .*libisal-dev")
        self._finish(["dpkg-deb", "--extract", package, "root"], 0)
        self.assertEqual(list(self.folder.glob("root/**/libisal*")), [])
        self.check(self.folder / "root/usr")

    def test_tarball_needs_only_glibc(self):
        (self.folder / "opt").mkdir()
        self._finish(["tar", "-xf", self.package("TGZ", "klamm-*.tar.gz"), "-C", "opt"], 0)
        (prefix,) = (self.folder / "opt").iterdir()
        needed = re.findall(r"(\S+?)\.so\S* => (\S+)", self._finish(["ldd", prefix / "bin/klamm"], 0).stdout)
        self.assertGreater(len(needed), 5)
        from_the_system = {name for name, path in needed if not pathlib.Path(path).is_relative_to(prefix)}
        self.assertLessEqual(from_the_system, GLIBC)
        self.check(prefix)
