"""The lab in a real browser: its script alone, and then on a real `grader serve`."""

import itertools
import re

import pytest
from flask import Flask, get_template_attribute
from playwright.sync_api import expect

from grader.engine.model import formula
from grader.engine.model.lesson import Curve, Figure, Lab, Slider
from grader.web.shared.charts import charts
from tests.fixtures.processes import PATIENCE_SECONDS
from tests.fixtures.visitor import Visitor

APP = Flask("grader.web", template_folder=".")
charts.install(APP)

# All that the script redraws, from the page or from other HTML.
READ_PICTURE = """html => {
  const root = html ? new DOMParser().parseFromString(html, "text/html") : document;
  const all = (selector, read) => [...root.querySelectorAll(selector)].map(read);
  return {
    paths: all("path[data-line]", (path) => path.getAttribute("d")),
    markers: all("svg.marker", (marker) =>
      marker.getAttribute("visibility") === "hidden" ? -1 : parseFloat(marker.getAttribute("y"))),
    texts: all("td, .slider-value", (element) => element.textContent),
  };
}"""
NUMBER = re.compile(r"-?\d+\.\d+")


def lab_of(formulas, sliders, style="line"):
    curves = [
        Curve(name=f"c{n}", label=f"c{n}", formula=tree, style=style) for n, tree in enumerate(formulas)
    ]
    return Lab(
        figure=Figure(title="Test", x=(-3, 3), y=(-3, 3), curves=curves),
        sliders=[Slider(name=name, label=name, min=-10, max=10, step=0.1, start=0) for name in sliders],
        returns="0",
    )


def rendered(lab, values):
    with APP.app_context():
        return str(get_template_attribute("shared/charts/_lab.html", "lab_fields")(lab, values))


def show(page, lab):
    page.set_content(rendered(lab, {slider.name: 0 for slider in lab.sliders}))
    for sheet in "theme.css", "pictures.css":
        page.add_style_tag(path=f"{APP.static_folder}/{sheet}")
    page.add_script_tag(path=f"{APP.static_folder}/lab.js", type="module")
    page.locator(".lab.live").wait_for()


def expect_as_on_the_server(page, lab, values):
    script, server = page.evaluate(READ_PICTURE), page.evaluate(READ_PICTURE, rendered(lab, values))
    assert script["texts"] == server["texts"]
    assert script["markers"] == pytest.approx(server["markers"], abs=0.011)
    for ours, theirs in zip(script["paths"], server["paths"], strict=True):
        assert NUMBER.sub("", ours) == NUMBER.sub("", theirs)  # The same gaps.
        pairs = zip(NUMBER.findall(ours), NUMBER.findall(theirs), strict=True)
        assert max((abs(float(a) - float(b)) for a, b in pairs), default=0) < 0.011


def test_the_script_and_python_agree_on_every_operation(page):
    # Each operand takes every one of these values, at one x or another.
    awkward = [
        0.0,
        ["*", -1.0, 0.0],
        1.0,
        -1.0,
        0.7,
        -2.3,
        ["/", 1.0, 0.0],
        ["/", -1.0, 0.0],
        ["/", 0.0, 0.0],
    ]

    def in_turn(trees):
        """A formula that is each of these over a stretch of x, found by halving."""

        def between(trees, low, high):
            if len(trees) == 1:
                return trees[0]
            half = len(trees) // 2
            middle = low + (high - low) * half / len(trees)
            return [
                "if",
                ["<", "x", middle],
                between(trees[:half], low, middle),
                between(trees[half:], middle, high),
            ]

        return between(trees, -3.0, 3.0)

    lefts, rights = zip(*itertools.product(awkward, repeat=2), strict=True)
    for operation in formula._OPERATIONS:
        arity = {"if": 3, "min": 2, "max": 2}.get(operation, 1 if operation in formula.FUNCTIONS else 2)
        lab = lab_of(
            [
                in_turn(lefts),
                in_turn(rights),
                [operation, *["c0", "c1", "w"][:arity]],
                ["tanh", "c2"],  # Tells NaN and the two infinities apart.
                [operation, *["x", "w", "c0"][:arity]],
                ["*", "c4", 1.37e7],
                ["*", "c4", 1.37e-6],
            ],
            ["w"],
        )
        show(page, lab)
        page.get_by_role("slider").fill("-1.7")
        expect_as_on_the_server(page, lab, {"w": -1.7})


def test_sliders_follow_drags_clicks_keys_and_their_buttons(page):
    lab = lab_of([["*", "constructor", "x"], ["+", "c0", "source"]], ["constructor", "source"])
    show(page, lab)
    slider, shown = page.get_by_role("slider").first, page.locator(".slider-value").first

    slider.press("ArrowRight")
    expect(shown).to_have_text("0.1")
    for button in "+", "+", "+", "\N{MINUS SIGN}":
        page.locator("button", has_text=button).first.click()
    expect(shown).to_have_text("0.3")
    expect_as_on_the_server(page, lab, {"constructor": 0.3, "source": 0})

    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2)
    page.mouse.down()
    expect(shown).to_have_text("10")
    page.mouse.move(box["x"], box["y"])
    expect_as_on_the_server(page, lab, {"constructor": -10, "source": 0})  # With the button still down.


CONTRAST_WITH_CARD = """edge => {
  const luminance = (colour) => colour.match(/\\d+/g).slice(0, 3).map((part) => part / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, index) => sum + c * [0.2126, 0.7152, 0.0722][index], 0.05);
  document.body.style.background = "var(--card)";
  const { stroke, strokeOpacity } = getComputedStyle(edge);
  const ratio = luminance(stroke) / luminance(getComputedStyle(document.body).backgroundColor);
  return strokeOpacity === "1" ? Math.max(ratio, 1 / ratio) : 0;
}"""


def test_a_band_has_edges_that_stand_out_and_follow_it(page):
    show(page, lab_of([["*", "w", "x"]] * 8, ["w"], style="dashed"))
    page.get_by_role("slider").fill("2")
    for colour in range(8):
        edge, band = (page.locator(f'path[data-{part}="{colour}"]') for part in ("edge", "line"))
        assert edge.get_attribute("d") == band.get_attribute("d")
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert edge.evaluate(CONTRAST_WITH_CARD) >= 3


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.and_(page.locator(":focus")).count():
            return
    pytest.fail(f"Tab does not reach {target}")


@pytest.mark.parametrize("javascript", [True, False])
def test_relu_lab_is_solved_by_keyboard_alone(start_serve, browser, javascript):
    serve = start_serve()
    address = f"{serve.url}/courses/starter/exercises/relu-lab"
    with Visitor(serve.url) as visitor:
        visitor.create_administrator(serve.setup_link)
        cookies = [
            {"name": name, "value": value, "url": serve.url} for name, value in visitor.cookies.items()
        ]
    tenths = {"Unit 1 weight": 10, "Unit 1 bias": -10, "Unit 2 weight": 20, "Unit 2 bias": -40}

    with browser.new_context(java_script_enabled=javascript) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.add_cookies(cookies)
        page = context.new_page()
        complaints = []  # A breach of the CSP and a fault in the script both show here.
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(address)
        target, total = (page.locator(f'.lab path[data-line="{line}"]') for line in (0, 4))

        def expect_a_fit():
            expect(total).to_have_attribute("d", target.get_attribute("d"))
            expect(page.locator(".slider-value")).to_have_text(
                ["1", "\N{MINUS SIGN}1", "2", "\N{MINUS SIGN}4"]
            )

        expect(
            page.get_by_label("For x > 2", exact=True)
        ).to_be_visible()  # A quiz's choice that holds maths.
        assert total.get_attribute("d") != target.get_attribute("d")
        for label, steps in tenths.items():
            tab_to(page, page.get_by_role("slider", name=label))
            for _ in range(abs(steps)):
                page.keyboard.press("ArrowRight" if steps > 0 else "ArrowLeft")
        if javascript:
            expect_a_fit()
            expect(page.locator("#draft-status")).to_have_text("Draft saved")
            page.goto(address)
            expect_a_fit()
        tab_to(page, page.get_by_role("button", name="Submit"))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Passed", exact=True)).to_be_visible()

        page.goto(address)
        expect_a_fit()
        assert not complaints
