"""What only a real browser shows: its history, its cache and its taps."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect
from serving import assert_accessible

pytestmark = pytest.mark.parametrize("study", ["sqlite"], indirect=True)
NOTE = ('id = "age"', 'id = "note"\nkind = "text"\ntext = "Say"\n[[pages.questions]]\nid = "age"')
LAB = ("lab_mode = false", "lab_mode = true")
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")


def begin(page, address, note):
    page.goto(address)
    for tick in page.locator("[type=checkbox]").all():
        tick.check()
    page.get_by_role("button", name="Begin").click()
    page.locator("[name=note]").fill(note)
    page.locator("[name=age]").fill("30")
    for question in page.locator("fieldset").all():
        question.locator("input").first.check()
    page.get_by_text("Next").click()
    page.wait_for_url("**/step-2")
    return page.locator(".code").inner_text()


def test_back_in_a_lab_keeps_ones_own_run_and_shows_nobody_elses(study, browser):
    link = study.edit(*NOTE, *LAB).start()
    caching = browser.browser_type.launch(
        executable_path=next(filter(None, map(shutil.which, CHROMIUMS))),
        args=["--disable-background-networking"],
        ignore_default_args=["--disable-back-forward-cache"],
    )
    with closing(caching):
        page = caching.new_page()

        def back():
            page.evaluate("history.back()")
            page.wait_for_timeout(400)
            return page.content()

        code = begin(page, link + "?id=a", "first-secret")
        assert "first-secret" in back()
        assert "What you agreed to" in back()
        page.get_by_role("link", name="Continue").click()
        page.wait_for_url("**/step-2")

        begin(page, link + "?id=b", "second-secret")
        for _ in range(4):
            assert "first-secret" not in (shown := back()) and code not in shown


def test_a_narrow_phone_shows_a_skipped_question_and_ignores_a_double_tap(study, browser):
    page = browser.new_page(viewport={"width": 320, "height": 560})
    begin(page, study.edit(*NOTE).start(), "hello")
    page.get_by_label("Four years").check()
    page.get_by_text("Next").click()
    page.wait_for_url("**/step-3")
    is_deaf = """() => {
        const form = document.querySelector("form.step");
        form.style.animationName = "none";
        form.offsetWidth;
        form.style.animationName = "";  // as on arriving
        return getComputedStyle(form.querySelector("button")).pointerEvents === "none";
    }"""
    assert page.evaluate(is_deaf)
    others = page.locator("fieldset").all()
    skipped = others.pop(3)
    for question in others:
        question.locator("input").first.check()
    page.get_by_text("Next").click()
    expect(skipped.locator("legend")).to_be_in_viewport(ratio=1)
    assert_accessible(page)
