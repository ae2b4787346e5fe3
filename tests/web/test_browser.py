"""The real command, used from real Chromium."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.programs
QUICK = {"hidden": "3", "epochs": "30", "folds": "2"}
ENDLESS = {"hidden": "50", "epochs": "10000000", "validation_fraction": "0", "jobs": "1"}


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    flags = ["--no-browser", "--port", "0", "--lang", "en", "--runs", tmp_path_factory.mktemp("r")]
    command = [sys.executable, "-m", "bpnn", "app", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        yield app.stdout.readline().split()[-1]
        app.terminate()


@pytest.fixture
def new_tab(browser, link):
    """Opens the start page. No tab may meet a script error, a blocked load or another address."""
    context, faults, origin = browser.new_context(), [], link.partition("?")[0]
    context.set_default_timeout(120_000)  # the first run may have to compile
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: faults.append(line.text))
    context.on("request", lambda asked: asked.url.startswith(origin) or faults.append(asked.url))

    def open_tab():
        page = context.new_page()
        page.goto(link)
        return page

    yield open_tab
    context.close()
    assert not faults


def choose(page, file, target, **settings):
    page.set_input_files(".drop input", file)
    page.get_by_label(f"Predict {target}", exact=True).check()
    page.get_by_text("Advanced").click()
    for name, value in settings.items():
        page.fill(f"[name={name}]", value)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def download(page, name, path):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(path)
    return Path(path)


@pytest.mark.parametrize(("target", "unticked"), [("品质", "产量"), ("产量", "品质")])
def test_from_upload_to_download_the_numbers_are_the_commands(
    new_tab, messy, bpnn_command, target, unticked
):
    page = new_tab()
    choose(page, messy / "clean.csv", target)
    page.get_by_label(f"Use {unticked} as an input").uncheck()
    press(page, "Start training")
    page.frame_locator("iframe").get_by_text("clean.csv").first.wait_for()
    page.get_by_role("link", name="Predict").click()
    page.wait_for_url("**/predict")
    page.set_input_files(".drop input", messy / "blank_targets.xlsx")
    ours = download(page, "Download the predictions", "ours.xlsx")
    page.get_by_role("link", name="Downloads").click()
    summary = json.loads(download(page, "summary.json", "ours.json").read_bytes())

    bpnn_command("train", messy / "clean.csv", "--target", target, "--ignore", unticked, "--out=o")
    bpnn_command("predict", "o", messy / "blank_targets.xlsx", "--out", "theirs.xlsx")
    assert summary["scores"] == json.loads(Path("o/summary.json").read_bytes())["scores"]
    frames = (pd.read_excel(path, engine="calamine") for path in (ours, "theirs.xlsx"))
    pd.testing.assert_frame_equal(*frames, check_exact=True)


def test_training_survives_a_reload_and_another_tab_until_it_is_cancelled(new_tab, messy):
    slow, quick = new_tab(), new_tab()
    choose(slow, messy / "clean.csv", "产量", **ENDLESS)
    choose(quick, messy / "gbk.csv", "品质", **QUICK)
    press(slow, "Start training")
    slow.wait_for_selector("progress")
    press(quick, "Start training")
    assert "gbk.csv --target 品质" in quick.inner_text(".command")
    slow.reload()
    slow.wait_for_selector("progress:not([value='0.0']):not([value='0'])")
    press(slow, "Cancel")
    assert "Cancelled" in slow.inner_text("[role=alert]")
    expect(slow.get_by_label("Predict 产量")).to_be_checked()
    expect(slow.locator("[name=epochs]")).to_have_value("10000000")


def test_a_dropped_file_that_is_no_table_is_refused_plainly(new_tab):
    page = new_tab()
    dropped = page.evaluate_handle(
        """() => {
            const data = new DataTransfer();
            data.items.add(new File(["%PDF-1.7"], "实验.csv"));
            return data;
        }"""
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    assert "实验.csv is in PDF format" in page.inner_text("[role=alert]")


def test_html_in_cells_stays_text_on_every_page(new_tab, messy):
    page, alerts = new_tab(), []
    page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
    choose(page, messy / "html_text.csv", "产量", **QUICK)
    assert "<script>alert(1)</script>" in page.inner_text(".grid")
    press(page, "Start training")
    page.frame_locator("iframe").get_by_text("html_text.csv").first.wait_for()
    assert page.frame_locator("iframe").locator("script, [onerror]").count() == 0
    page.get_by_role("link", name="Predict").click()
    page.select_option("[name=x0]", "<script>alert(1)</script>")
    press(page, "Predict")
    assert "90% interval" in page.inner_text("#answer")
    assert page.locator("main script, [onerror]").count() == 0
    assert not alerts


def test_the_keyboard_alone_makes_choices_that_a_reload_keeps(new_tab):
    page = new_tab()

    def tab_to(selector):
        page.wait_for_selector(selector)
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".drop input")
    tab_to("[action*=students] button")
    page.keyboard.press("Enter")
    tab_to("[name=input][value=weight]")
    with page.expect_response("**/keep/train"):
        page.keyboard.press("Space")
    page.reload()
    expect(page.get_by_label("Use weight as an input")).not_to_be_checked()
    tab_to("#start")
