"""The page of --trace-html, as a user sees it. `.ci/check-page` runs this."""

import html
import os
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from trace_page import large_run

HERE = Path(__file__).parent
LAYER = HERE / "layer.mlir"
SCHEDULE = HERE / "schedule.mlir"


@pytest.fixture
def layer(record):
    return record(LAYER, f"--transform={SCHEDULE}")


@pytest.fixture
def record_steps(record, tmp_path):
    def run(payload, steps, *flags, code=0, name="payload.mlir"):
        (tmp_path / name).write_text(payload)
        (tmp_path / "script.mlir").write_text(
            "!op = !transform.any_op\nmodule attributes {transform.with_named_sequence} {\n"
            f"transform.named_sequence @__transform_main(%root: !op) {{\n{steps}\ntransform.yield }} }}"
        )
        return record(tmp_path / name, f"--transform={tmp_path / 'script.mlir'}", *flags, code=code)

    return run


def chosen(page):
    return int(page.locator('.row[aria-selected="true"] .index').inner_text())


def code(page, kind):
    return page.locator(f"#payload .line{kind} .code").all_inner_texts()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return chosen(page)


def normalized(text):
    return subprocess.run([os.environ["TRANSFORM_OPT"]], input=text, capture_output=True, text=True, check=True).stdout


def test_it_opens_at_the_first_change_with_a_coloured_diff(visit, layer):
    page = visit(layer)
    expect(page).to_have_title("schedule.mlir on layer.mlir")
    expect(page.locator("h2").first).to_contain_text("transform.structured.tile_using_forall")
    expect(page.locator('.row[aria-selected="true"] .time')).to_have_text(re.compile(r"[\d.]+ [µm]?s"))
    assert [line.split(" ins(")[0] for line in code(page, ".removed")] == [
        "%sum = linalg.add",
        "return %sum : tensor<64x32xf32>",
    ]
    assert page.locator(".added .op").first.inner_text() == "scf.forall"
    assert page.locator(".removed .edited").all_inner_texts() == ["%sum"]
    colour = "node => getComputedStyle(node).color"
    assert len({page.locator(f"#payload .{kind}").first.evaluate(colour) for kind in ["op", "value", "type"]}) == 3


def test_the_text_of_the_last_step_is_the_output(visit, layer):
    page = visit(layer)
    press(page, "End")
    page.evaluate("addEventListener('copy', event => window.copied = event.clipboardData.getData('text/plain'))")
    page.click("#copy")
    assert normalized(page.evaluate("copied")) == (layer.parent / "output.mlir").read_text()


def test_each_diff_leads_from_one_version_to_the_next(visit, layer):
    page = visit(layer, "#step-0")
    for _ in range(page.locator(".row").count()):
        press(page, "b")
        before, kept_before = code(page, ""), code(page, ":not(.removed)")
        press(page, "a")
        assert code(page, ":not(.added)") == kept_before
        assert before[0] == "module {"
        press(page, "j")


def test_handles_are_highlighted_and_lead_to_their_consumer(visit, layer):
    page = visit(layer, "#step-5")
    assert len(code(page, ".held")) == 3
    page.locator("#details .chip", has_text="%grid").click()
    [held] = code(page, ".held")
    assert " = scf.forall " in held
    page.click("#row-3")
    assert code(page, ".held")[-1].startswith("%product = linalg.matmul")
    page.locator(".fate span", has_text="consumed by").locator("a").click()
    assert chosen(page) == 6


def test_a_silenced_failure_and_its_rollback(visit, layer):
    page = visit(layer)
    assert press(page, "f") == 14
    expect(page.locator("#details .pill")).to_have_text("silenced")
    expect(page.locator("#details")).to_contain_text("its vector size is 8")
    expect(page.locator("#details")).to_contain_text("silenced by #11 alternatives")
    expect(page.locator(".is-undone .index")).to_have_text(["12", "13", "14"])
    press(page, "k")
    added = code(page, ".added")
    assert press(page, "n") == 15
    assert code(page, ".removed") == added
    expect(page.locator("#verdict")).to_have_text("succeeded")


def test_keys_step_and_fold_and_the_address_follows(visit, layer):
    page = visit(layer, "#step-11")
    assert press(page, "ArrowLeft", "ArrowDown") == 19
    assert press(page, "ArrowUp", "ArrowRight", "ArrowRight") == 12
    assert press(page, "p") == 10
    assert page.url.endswith("#step-10")
    page.reload()
    assert chosen(page) == 10
    page.evaluate("location.hash = 'step-2'")
    expect(page.locator("#row-2")).to_have_attribute("aria-selected", "true")
    assert chosen(visit(layer, "#step-999")) == 5


def test_search_finds_the_step_that_wrote_an_op_and_its_patterns_show(visit, layer):
    page = visit(layer)
    page.keyboard.type("/Vector.Contract")
    expect(page.locator("#hits")).to_have_text("1 hit")
    assert press(page, "Enter") == 20
    expect(page.locator(".added .hit")).to_have_text("vector.contract")
    expect(page.locator(".added .hit")).to_be_in_viewport()
    expect(page.locator(".patterns")).to_contain_text("on vector.multi_reduction")
    press(page, "Escape")
    expect(page.locator(".row")).to_have_count(22)


def test_the_theme_follows_the_system_until_it_is_switched(visit, layer):
    page = visit(layer)
    for scheme, background in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(21, 24, 30)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", background)
    press(page, "t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_failed_run_opens_at_the_failure(visit, record, tmp_path):
    script = tmp_path / "stale.mlir"
    script.write_text(SCHEDULE.read_text().replace("apply_dce to %function", "apply_dce to %add"))
    page = visit(record(LAYER, f"--transform={script}", code=1))
    expect(page.locator("#verdict")).to_have_text("failed")
    assert chosen(page) == 9
    expect(page.locator(".error")).to_contain_text("op uses a handle invalidated")
    expect(page.locator("tr.invalid")).to_contain_text("consumed by #5")


def test_a_failed_pass_shows_its_error(visit, record, tmp_path):
    (tmp_path / "unknown.mlir").write_text('func.func @f() { %t = "t.op"() : () -> tensor<4xf32>  return }')
    page = visit(record(tmp_path / "unknown.mlir", "--cse", "--one-shot-bufferize", code=1))
    assert chosen(page) == 2
    expect(page.locator(".error")).to_contain_text("bufferize")


def test_a_file_that_cannot_be_parsed_has_a_page(visit, record_steps):
    page = visit(record_steps("func.func @f( {", "", code=1))
    expect(page.locator(".error")).to_contain_text("payload.mlir:1:")


def test_it_opens_at_the_step_that_changed_the_results(visit, record_steps):
    steps = """%k = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
        %three = transform.param.constant 3 : i8 -> !transform.any_param
        transform.annotate %k "value" = %three : !op, !transform.any_param
        transform.annotate %k "harmless" : !op"""
    payload = "func.func @f() -> i8 { %k = arith.constant 2 : i8  return %k : i8 }"
    page = visit(record_steps(payload, steps, "--check-meaning", code=1))
    assert chosen(page) == 4
    expect(page.locator(".messages.blamed")).to_contain_text("result 0 is 2 before and 3 after")


def test_the_users_text_stays_text(visit, record_steps):
    markup = "</script><!--<img src=x onerror=alert(1)><i>é"
    steps = f"""transform.annotate %root "{markup}" : !op // {markup}
        %it = transform.structured.match ops{{["t.op"]}} in %root : (!op) -> !op
        transform.test_emit_remark_and_erase_operand %it, "{markup}" {{fail_after_erase}} : !op"""
    payload = f'\ufeff"t.op"() {{note = "{markup}"}} : () -> () // {markup}\r\n'
    page = visit(record_steps(payload, steps, code=1, name="<i>&amp;.mlir"), "#step-0")
    expect(page.locator("h1")).to_have_text("script.mlir on <i>&amp;.mlir")
    for _ in range(page.locator(".row").count()):
        expect(page.locator("#payload")).to_contain_text(markup[:-1])
        expect(page.locator("img, i")).to_have_count(0)
        press(page, "j")
    expect(page.locator(".remark")).to_contain_text(markup)


@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts"'])
def test_it_works_in_a_frame_and_leaves_the_notebook_alone(visit, layer, sandbox):
    notebook = layer.with_name("notebook.html")
    frame = f'<iframe {sandbox} width="900" height="600" srcdoc="{html.escape(layer.read_text())}"></iframe>'
    notebook.write_text(f'<meta charset="utf-8">{frame}<div style="height: 3000px"></div>')
    page = visit(notebook)
    inner = page.frame_locator("iframe")
    inner.locator(".fate a").first.click()
    assert chosen(inner) == 2
    page.keyboard.press("End")
    expect(inner.locator("h2").first).to_contain_text("Result")
    assert page.url == notebook.as_uri()
    assert page.evaluate("scrollY") == 0


@pytest.mark.parametrize("functions", [1, 100])
def test_a_large_run_is_small_and_draws_only_what_is_in_view(visit, record, tmp_path, functions):
    file = record(*large_run(tmp_path, functions))
    assert file.stat().st_size < 10_000_000
    page = visit(file, "#step-990")
    expect(page.locator("#totals")).to_contain_text("1,001 steps")
    expect(page.locator('.row[aria-selected="true"]')).to_be_in_viewport()
    press(page, "n")
    expect(page.locator(".line.removed").first).to_be_in_viewport()
    page.locator(".fold").last.click()
    press(page, "a")
    expect(page.locator(".line.added").first).to_be_in_viewport()
    assert page.locator(".line").count() < 500
    page.locator("#payload").evaluate("pane => pane.scrollTop = pane.scrollHeight")
    expect(page.locator(".chunk:last-child .line .code").last).to_have_text("}")
