"""Times how long a run's page takes until its pictures are drawn: time_opening.py PAGE"""

import pathlib
import statistics
import sys

from chromium import launch
from playwright.sync_api import sync_playwright

NOTE_WHEN_DRAWN = """new MutationObserver((changes, observer) => {
  if (!document.querySelector(".viewer.ready")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.drawnAt = performance.now())));
}).observe(document, {subtree: true, attributeFilter: ["class"]})"""


def time_opening(browser, path):
    """Seconds on the clock, and seconds of the rendering process's CPU time."""
    page = browser.new_page()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")
    page.add_init_script(NOTE_WHEN_DRAWN)
    page.goto(path.resolve().as_uri())
    while not (milliseconds := page.evaluate("window.drawnAt")):
        page.wait_for_timeout(100)
    metrics = {metric["name"]: metric["value"] for metric in devtools.send("Performance.getMetrics")["metrics"]}
    page.close()
    return milliseconds / 1000, metrics["ProcessTime"]


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = launch(playwright)
        wall, cpu = zip(*(time_opening(browser, pathlib.Path(sys.argv[1])) for _ in range(5)))
        print(f"median of 5: {statistics.median(wall):.2f} s, with {statistics.median(cpu):.2f} s of CPU time")
