"""Tests that run `quern` as a user does. RUN lines are bash; lit provides `config`."""
# ruff: noqa: F821

import atexit
import os
import shutil
import tempfile

import lit.formats

config.name = "Quern"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".f", ".f90", ".F90"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)

cache = tempfile.mkdtemp(prefix="quern-test-cache-")
atexit.register(shutil.rmtree, cache, ignore_errors=True)
config.environment["QUERN_CACHE_DIR"] = cache
config.environment["QUERN_CALIBRATION"] = os.path.join(cache, "none.json")
config.environment["QUERN_QUIET"] = "1"
config.environment["PATH"] = os.pathsep.join(
    [config.quern_bin, config.llvm_bin, os.environ["PATH"]]
)
