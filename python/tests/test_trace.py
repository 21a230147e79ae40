"""The page of a run. What it looks like is tested with `--trace-html`."""

from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import pytest
from conftest import match
from transform_opt import Module, SilenceableFailure, transform


def test_the_page_has_calls_trials_passes_and_lines_of_python(module, matmul, tmp_path):
    with module.trace(tmp_path / "run.html") as trace:
        with module.trial():
            transform.structured.tile_using_for(matmul, sizes=[2])  # quoted in the page
        so_far = trace.html()
        module.run_passes("linalg-generalize-named-ops")
    transform.print(module.root, name="too late")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert page == trace.html() and trace.comparison is None
    assert all(text in so_far for text in ["tile_sizes [2]", "scf.for", "# quoted in the page", '"trial"'])
    assert "linalg.generic" in page and "linalg.generic" not in so_far and "too late" not in page


def test_an_exception_writes_the_page_too(module, tmp_path):
    with pytest.raises(SilenceableFailure), module.trace(tmp_path / "failed.html"):
        transform.structured.generalize(match(module, "func.return"))
    assert "SilenceableFailure: " in (tmp_path / "failed.html").read_text(encoding="utf-8")


def test_the_call_that_changed_a_result_is_blamed():
    module = Module("func.func @f() -> i32 { %c = arith.constant 1 : i32  return %c : i32 }")
    with module.trace(check_meaning=True) as trace:
        transform.structured.replace(match(module, "arith.constant"), body_region="arith.constant 2 : i32")
        transform.apply_cse(module.root)
    [difference] = trace.comparison.differences
    assert difference.location.file == __file__
    assert difference.message.startswith("after 'transform.structured.replace'")


def test_a_notebook_gets_the_page_in_one_frame(module, matmul):
    with module.trace() as trace:
        transform.annotate(matmul, "\"></iframe><script>'&amp;")
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes).get("srcdoc")))
    parser.feed(trace._repr_html_())
    assert tags == [("iframe", trace.html())]


def test_an_open_trace_ties_the_module_to_its_thread(module, matmul):
    with ThreadPoolExecutor(1) as pool:
        with module.trace():
            with pytest.raises(RuntimeError, match="open trace"):
                pool.submit(transform.annotate, matmul, "early").result()
            with pytest.raises(RuntimeError, match="already"):
                module.trace().__enter__()
        pool.submit(transform.annotate, matmul, "late").result()
    assert "late" in matmul.ops[0].attributes
