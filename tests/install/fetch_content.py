"""FetchContent from the checkout's last commit. It compiles all of Klamm, so only `./dev test-fetch` runs it."""

import re
import sys
import unittest

from support import ROOT
from user_project import FETCHING, WITH_FIND_PACKAGE, UserProject


class Fetched(UserProject):
    def test_from_a_local_git_url(self):
        commit = self._finish(["git", "-C", ROOT, "rev-parse", "HEAD"], 0).stdout.strip()
        fetching = FETCHING.replace("file:///path/to/klamm GIT_TAG main", f'"file://{ROOT}" GIT_TAG {commit}')
        self.build_and_test(re.sub(r"find_package\(klamm.*", lambda _: fetching, WITH_FIND_PACKAGE), *sys.argv[1:])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
