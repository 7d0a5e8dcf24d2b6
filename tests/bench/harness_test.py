"""Checks that the harness tells right outputs from wrong ones, and reports failures."""

import unittest
from pathlib import Path

from harness.measure import Settings, measure
from harness.outputs import difference
from harness.programs import Program, Recipe, UsageError, describe
from harness.variants import Variant

# Each "compiler" here is the text of the script that it builds.
PROGRAM = Program("script", Recipe("echo '{fc}' > script", "sh script"), ignore="seconds")


class Outputs(unittest.TestCase):
    def test_spelling_and_layout_do_not_count(self) -> None:
        self.assertIsNone(difference(" x = 0.5000D+01\n 3 seconds\n", "x=5.\n4 seconds", PROGRAM))
        self.assertIsNone(difference("1.0-100", "1.0000000000001E-100", PROGRAM))

    def test_values_do(self) -> None:
        for expected, actual in [
            ("1.0", "1.00001"),
            ("100000000000", "100000000001"),
            ("1.0", "NaN"),
            ("1 2", "1"),
            ("ok", "no"),
        ]:
            with self.subTest(actual):
                self.assertIsNotNone(difference(expected, actual, PROGRAM))


class Measure(unittest.TestCase):
    def test_each_kind_of_failure_is_reported(self) -> None:
        scripts = ["echo 1", "echo 1.0", "echo 2", "exit 3", "sleep 60", "'"]
        variants = [Variant(str(number), script) for number, script in enumerate(scripts)]
        results = measure(PROGRAM, variants, Settings(threads=1, repeats=2, timeout=2))
        self.assertEqual([len(result.runs) for result in results], [2, 2, 1, 1, 1, 0])
        causes = ["None", "None", "wrong output", "status 3", "timed out", "build failed"]
        for result, cause in zip(results, causes, strict=True):
            self.assertIn(cause, str(result.failure))

    def test_a_build_must_use_the_compiler(self) -> None:
        with self.assertRaises(UsageError):
            describe("program", {"build": "make", "run": "./a.out"}, Path.cwd())


if __name__ == "__main__":
    unittest.main()
