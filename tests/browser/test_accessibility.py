"""Automated accessibility checks with axe-core, in both themes."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.harness import PROJECT_ROOT

AXE_PATH = PROJECT_ROOT / "node_modules" / "axe-core" / "axe.min.js"
# The contrast of an element that is fading in would depend on timing.
NO_ANIMATION_CSS = "* { transition-duration: 0s !important; animation-duration: 0s !important; }"
FAULTY_HTML = """<div class="lab-probe" style="position: fixed; top: 0; z-index: 9999999; background: #fff">
  <span style="color: #ccc">Faint text</span><button></button></div>"""
# Streamlit's markup is not ours to change, but its colors are, so only contrast is checked outside our components.
FIND_VIOLATIONS_SCRIPT = """async (selector) => {
  const ownSelector = "[class*=lab-], [id^=lab-], [data-testid=stHtml]";
  const { violations } = await axe.run(selector, { resultTypes: ["violations"], elementRef: true, preload: false });
  return violations.flatMap(({ id, nodes }) => nodes
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .filter(({ element }) => id === "color-contrast" || element.closest(ownSelector))
    .map(({ html, failureSummary }) => ({ rule: id, html, failureSummary })));
}"""


def find_violations(session, selector="body"):
    """Return axe's serious and critical violations inside `selector`, which must match an element."""
    return session.page.evaluate(FIND_VIOLATIONS_SCRIPT, selector)


@pytest.fixture(scope="module")
def axe_source():
    if not AXE_PATH.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is not installed. Run `npm ci`.")
    return AXE_PATH.read_text(encoding="utf-8")


@pytest.fixture(scope="class", params=["light", "dark"])
def theme(request):
    return request.param


@pytest.fixture(scope="class")
def session(axe_source, visit_for_class, url, theme):
    """A session in `theme`, with axe loaded. Navigation within the app keeps both."""
    session = visit_for_class("about:blank", width=1280, height=720)
    session.page.emulate_media(color_scheme=theme)
    session.page.goto(f"{url}/?iterations=20&step=3")
    session.wait_for_player()
    session.wait_until_idle()
    expect(session.page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
    session.page.add_style_tag(content=NO_ANIMATION_CSS)
    session.page.evaluate(axe_source)
    yield session
    session.page.emulate_media(color_scheme="light")  # the tab is reused


def is_current_page(session, title):
    return session.get_page_link(title).get_attribute("aria-current") == "page"


def open_train_page(session):
    if not is_current_page(session, "Train"):
        session.open_page("Train")
    session.wait_for_player()


def open_odds_ratios(session):
    if not is_current_page(session, "Evaluate"):
        session.open_page("Evaluate")
        session.page.get_by_role("radio", name="What matters?").click()
    session.expect_text("Tests, coefficients and measures of fit")
    session.wait_until_idle()


def get_enlarge_button(session):
    return session.page.get_by_role("button", name="Enlarge:").first


class TestSeriousViolations:
    def test_train_page_has_no_violation(self, session):
        open_train_page(session)
        session.page.get_by_role("button", name="Add a point").first.click()
        session.click_button("3-D")
        expect(session.page.get_by_role("slider", name="Rotation of the cost surface")).to_be_visible()
        session.wait_until_idle()
        assert find_violations(session) == []

    def test_definition_has_no_violation(self, session):
        open_train_page(session)
        session.page.locator(".lab-term", has_text="sigmoid").hover()
        expect(session.page.get_by_role("tooltip")).to_be_visible()
        assert find_violations(session, "[role=tooltip]") == []

    def test_help_has_no_violation(self, session):
        open_train_page(session)
        session.page.get_by_role("button", name="Help", exact=True).click()
        expect(session.page.get_by_role("dialog", name="Help")).to_be_visible()
        violations = find_violations(session, "#lab-help")
        session.click_button("Close")
        assert violations == []

    def test_enlarged_panel_has_no_violation(self, session):
        open_train_page(session)
        session.click_button("Enlarge: Decision boundary")
        expect(session.page.locator(".lab-panel:visible")).to_have_count(1)
        session.wait_until_idle()
        violations = find_violations(session, ".lab-player")
        session.page.keyboard.press("Escape")
        session.wait_until_idle()
        assert violations == []

    @pytest.mark.parametrize(
        ("title", "selector"), [("Compare", ".lab-player[data-run] .nsewdrag"), ("Learn", ".lab-board .nsewdrag")]
    )
    def test_page_has_no_violation(self, session, title, selector):
        session.open_page(title)
        session.page.wait_for_selector(selector)
        assert find_violations(session, "[data-testid=stMain]") == []

    def test_evaluate_page_has_no_violation(self, session):
        open_odds_ratios(session)
        get_enlarge_button(session).focus()
        expect(session.page.locator("[data-testid=stHtml] table").first).to_be_visible()
        assert find_violations(session, "[data-testid=stMain]") == []

    def test_enlarged_chart_has_no_violation(self, session):
        open_odds_ratios(session)
        get_enlarge_button(session).press("Enter")
        session.page.wait_for_selector(".lab-chart-dialog .nsewdrag")
        violations = find_violations(session, ".lab-chart-dialog")
        session.page.keyboard.press("Escape")
        assert violations == []

    def test_faint_text_and_unnamed_button_are_reported(self, session):
        session.page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", FAULTY_HTML)
        violations = find_violations(session, ".lab-probe")
        session.page.locator(".lab-probe").evaluate("probe => probe.remove()")
        assert {violation["rule"] for violation in violations} == {"button-name", "color-contrast"}
