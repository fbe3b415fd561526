import doctest
import importlib

import pytest

from wordodds.core.paths import PACKAGE

WITH_EXAMPLES = [path for path in sorted(PACKAGE.rglob("*.py")) if b">>>" in path.read_bytes()]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_examples_hold(path):
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    results = doctest.testmod(importlib.import_module(name))
    assert results.attempted and not results.failed
