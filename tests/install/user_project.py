"""A user's project outside the checkout, made of the examples in docs/install.md and docs/cpp.md."""

import re

from support import ROOT, KlammTest


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


WITH_FIND_PACKAGE, FETCHING = blocks("install.md", "cmake")


class UserProject(KlammTest):
    def build_and_test(self, cmake_lists, *flags):
        self.write("project/CMakeLists.txt", cmake_lists)
        self.write("project/orders_test.cpp", "#include <klamm/gtest.h>\n" + blocks("cpp.md", "cpp")[0])
        self.write("project/orders.yaml", "producers: {shop: {topic: orders}}\nexpect: {acked: 100}\n")
        self._finish(["cmake", "-S", "project", "-B", "build", "-G", "Ninja", *flags], 0)
        self._finish(["cmake", "--build", "build", "--parallel", "2"], 0, timeout=None)
        report = self.shell("KLAMM_SEEDS=3 ctest --test-dir build --verbose").stdout
        self.assertIn("[       OK ] Orders.SurviveALeaderCrash", report)
        self.assertIn("0 tests failed out of 2", report)
