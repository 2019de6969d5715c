"""Usage: test_wrong.py FOLDER

Each vector in the folder holds a wrong output, and must fail for that reason.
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


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
