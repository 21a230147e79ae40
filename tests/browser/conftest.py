"""Runs the binary that TRANSFORM_OPT names, and opens its pages in the Chromium on PATH."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def record(tmp_path):
    """Gives the page of a run with these arguments."""

    def run(*arguments, code=0):
        page = tmp_path / "run.html"
        command = [os.environ["TRANSFORM_OPT"], *arguments, f"--trace-html={page}", "-o", tmp_path / "output.mlir"]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        assert finished.returncode == code, finished.stderr
        return page

    return run


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page raises an error, logs anything or asks for another file."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    context.set_default_timeout(10_000)
    problems = []

    def open_file(file, fragment=""):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or problems.append(request.url))
        page.goto(file.as_uri() + fragment)
        return page

    yield open_file
    context.close()
    assert not problems
