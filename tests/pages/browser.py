"""Opens pages in headless Chromium. A test fails if a page logs anything, opens a dialog or makes a request."""

from chromium import launch
from playwright.sync_api import expect, sync_playwright
from support import KlammTest

PATIENCE_MS = 120_000

expect.set_options(timeout=PATIENCE_MS)


class PageTest(KlammTest):
    @classmethod
    def setUpClass(cls):
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = launch(playwright)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        self.noise = []
        self.page = self.browser.new_page(viewport={"width": 1280, "height": 900})
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("console", lambda message: self.noise.append(message.text))
        self.page.on("pageerror", lambda error: self.noise.append(error.stack))
        self.page.on("dialog", lambda dialog: (self.noise.append(dialog.message), dialog.dismiss()))
        self.page.on("request", self.note_request)
        self.addCleanup(self.page.close)

    def tearDown(self):
        self.assertEqual(self.noise, [])

    def note_request(self, request):
        if not (request.is_navigation_request() and request.url.startswith(self.folder.as_uri())):
            self.noise.append(request.url)

    def visit(self, name):
        self.page.goto((self.folder / name).as_uri())
        self.wait_for_viewer()

    def wait_for_viewer(self):
        ready = "[...document.querySelectorAll('.viewer')].every(one => one.matches('.ready, [hidden] *'))"
        while not self.page.evaluate(ready):
            self.assertEqual(self.noise, [])
            self.page.wait_for_timeout(20)

    def open_run(self, *arguments, status=0):
        result = self.result(*arguments, "--html", "run.html", status=status)
        self.visit("run.html")
        return result

    def shown(self, selector):
        return self.page.locator(f"{selector} >> visible=true")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, record):
        field = self.page.get_by_role("textbox", name="Record")
        field.fill(f" {record} ")
        field.press("Enter")
        expect(field).to_have_value(record)

    def assert_in_order(self, text, *parts):
        position = 0
        for part in parts:
            position = text.find(part, position)
            self.assertGreaterEqual(position, 0, f"{part!r} is missing or out of order in:\n{text}")

    def assert_fits(self, width):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.evaluate("async () => { for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame); }")
        self.assertLessEqual(self.page.evaluate("document.documentElement.scrollWidth"), width)
