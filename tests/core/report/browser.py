"""The report as Chromium shows it. `./dev browser` runs this."""

import json
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import tap
from chromium import Chromium

PHONE, TABLET, DESKTOP = 390, 900, 1440
BERT = tap.SOURCE / "data/samples/bert.onnx"

CURRENT = "document.querySelector('.current').id"
# In pixels of the screen, so whatever scales a picture counts.
LABEL_SIZE = "parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a"


def passlens(*arguments):
    return subprocess.run(["passlens", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def each(selector, expression="e.textContent"):
    return browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")


def numbers(text):
    return [int(digits.replace(",", "")) for digits in re.findall(r"\d[\d,]*", text)]


def is_in_sight(selector):
    """Whether its top is on the screen, and not under the bar of contents."""
    middle = "e.getBoundingClientRect().x + e.offsetWidth / 2"
    [found] = each(selector, f"e.contains(document.elementFromPoint({middle}, e.getBoundingClientRect().y + 12))")
    return found


def lightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def test_arrow_keys():
    for width in (PHONE, DESKTOP):
        browser.open(bert, width)
        stops = each(".stop", "e.id")
        for stop in stops[1:]:
            browser.press("ArrowRight")
            assert browser.evaluate(f"[{CURRENT}, location.hash]") == [stop, f"#{stop}"]
        browser.press("ArrowRight")
        browser.press("ArrowLeft")
        assert browser.evaluate("location.hash") == f"#{stops[-2]}"
        assert each("nav [aria-current]") == ["Numbers"]


def test_address():
    browser.open(bert, DESKTOP)
    stops = each(".stop", "e.id")
    for width, stop in ((PHONE, stops[12]), (DESKTOP, stops[12]), (DESKTOP, "numbers")):
        browser.open(bert, width, f"#{stop}")
        assert browser.evaluate(CURRENT) == stop and is_in_sight(f"#{stop}")
        browser.press("ArrowRight")
        assert browser.evaluate("location.hash") == f"#{stops[stops.index(stop) + 1]}"


def test_links():
    for page in (bert, failure):
        browser.open(page, DESKTOP)
        assert {link[1:] for link in each("a[href]", "e.getAttribute('href')")} <= set(each("[id]", "e.id"))
    browser.click("#summary .alert a")
    assert each(".current .verdict") == ["✗ This changed the numbers"]


def test_narrow_screens():
    for width in (PHONE, TABLET):
        browser.open(bert, width, "#near-misses")
        assert browser.evaluate("[innerWidth, document.documentElement.scrollWidth <= innerWidth]") == [width, True]
        assert is_in_sight("nav [aria-current]")
        browser.click("#on")
        assert browser.evaluate("location.hash") == "#near-miss-1" and is_in_sight("#near-miss-1")
        browser.click("#back")
        assert browser.evaluate("location.hash") == "#near-misses"
        browser.click("nav a[href='#numbers']")
        assert browser.evaluate(CURRENT) == "numbers" and is_in_sight("#numbers h2")


def test_smallest_label():
    for width, least in ((PHONE, 9), (DESKTOP, 10)):
        browser.open(bert, width)
        smallest = min(each("svg text", LABEL_SIZE))
        assert least <= smallest < 13, f"{smallest} px at a width of {width}"


def test_wide_pictures_open_at_the_fault():
    browser.open(bert, PHONE)
    assert any(each("#near-misses .picture", "e.scrollWidth > e.clientWidth"))
    rings = each("#near-misses .picture [stroke-width='3']", "e.getBoundingClientRect().toJSON()")
    assert len(rings) == len(each("#near-misses article"))
    assert all(0 < ring["x"] + ring["width"] / 2 < PHONE for ring in rings)


def test_counts():
    def operators_after(step):
        summary = passlens("optimize", BERT, "-o", folder / "out.onnx", "--stop-after", step, "--json")
        return json.loads(summary)["after"]["operators"]

    browser.open(bert, DESKTOP)
    step, count = 0, operators_after(0)
    first = count
    for tooltip in each(".chart a title"):
        *steps, before, after = numbers(tooltip)
        assert (steps[0], before, after) == (step + 1, count, operators_after(steps[-1])), tooltip
        step, count = steps[-1], after
    assert step > 400 and count == operators_after(step + 1)
    assert [numbers(total) for total in each(".totals dd")[:2]] == [[first, count], [step]]
    assert sum(numbers(" ".join(each("nav small")))) == step
    changes = [int(text.replace("−", "-").replace(",", "")) for text in each("#passes td:nth-child(3)")]
    assert sum(changes[:-1]) == changes[-1] == count - first


def test_themes():
    for dark in (False, True):
        browser.open(bert, DESKTOP, dark=dark)
        [[paper, ink]] = each("html", "[getComputedStyle(e).backgroundColor, getComputedStyle(e).color]")
        assert (lightness(paper) < 60 and lightness(ink) > 200) if dark else (lightness(paper) > 200 and lightness(ink) < 60)
        assert set(each(".picture svg > rect:first-child", "getComputedStyle(e).fill")) == {paper}
        fills = "['rect', 'text'].map((part) => getComputedStyle(e.querySelector(part)).fill)"
        for head, title in each(".picture g", fills):
            assert abs(lightness(head) - lightness(title)) > 60, (head, title)


def without_problems(test):
    browser.problems.clear()
    test()
    assert browser.problems == []


with tempfile.TemporaryDirectory(prefix="passlens-test-") as name:
    folder = Path(name)
    bert, failure, graph = folder / "bert.html", folder / "failure.html", folder / "abs.graph"
    graph.write_text("x = Input f32[8]; a = Abs(x); b = Sin(a); y = Output(b)")
    passlens("report", BERT, "-o", bert)
    passlens("report", graph, "-o", failure, "--rules", tap.SOURCE / "data/rules/unsound.json", "--passes", "drop-abs")
    browser = Chromium()
    try:
        tests = [(name[5:].replace("_", "-"), test) for name, test in dict(globals()).items() if name.startswith("test_")]
        tap.run((f"/browser/{name}", partial(without_problems, test)) for name, test in tests)
    finally:
        browser.close()
