"""The examples in docs/python.md run, one after another."""

import os
import re
from pathlib import Path


def test_the_examples_run(tmp_path, monkeypatch):
    manual = Path(os.environ.get("MANUAL") or Path(__file__).parents[2] / "docs/python.md")
    examples = re.findall(r"```python\n(.*?)```", manual.read_text(), re.DOTALL)
    assert len(examples) >= 4
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples:
        exec(example, names)  # noqa: S102
