"""Usage: test_wrong.py FOLDER [KIND]

Each vector in the folder holds a wrong output, and must fail for that reason, with the KIND if
one is given.
"""

import sys
import unittest
from pathlib import Path

from support import DriverTest


class Wrong(DriverTest):
    def test_each_fails(self) -> None:
        report = self.report(1, "verify", "--reference-only", sys.argv[1])
        self.assertEqual({finding["vector"] for finding in report["findings"]},
                         {str(folder) for folder in Path(sys.argv[1]).iterdir()})
        for kind in sys.argv[2:]:
            self.assertEqual({finding["kind"] for finding in report["findings"]}, {kind})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
