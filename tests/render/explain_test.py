"""Uses the pages of explain, and the playground, in Chromium."""

from page_case import BUILD, PageCase, at_each_width
from selenium.webdriver.common.keys import Keys

# The numbers that head the columns of the picture that is shown, if they are wholly within the
# window's width, 9 pixels high or more, and clear of the number before them.
LEGIBLE_COLUMNS = """[...document.querySelectorAll(".picture text.middle")].filter((label) => {
    const box = label.getBoundingClientRect();
    const size = parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a;
    const before = label.previousElementSibling?.getBoundingClientRect();
    const overlaps = before?.top === box.top && before.left < box.left && before.right > box.left;
    return box.width > 0 && box.left >= 0 && box.right <= innerWidth && size >= 9 && !overlaps;
}).map((label) => label.textContent)"""
LANES_IN_VIEW = """[...document.querySelectorAll(".picture [class^=on-]")].filter((label) => {
    const box = label.getBoundingClientRect();
    return box.width > 0 && box.right <= innerWidth;
}).length"""


class ExplainTest(PageCase):
    def test_explain_steps_by_mouse_and_by_keyboard(self) -> None:
        page = self.make_page("explain", "shared", "float a[32][8]; a[threadIdx.x][5]")
        self.open_at_each_width(page, "explain")
        self.assertEqual(self.browser.count(".unfolded .row"), 8)
        self.browser.click(".stepper button", "Next")
        self.assertEqual(self.browser.text("output"), "wavefront 1: lanes 0-3")
        self.browser.press(Keys.ENTER)
        self.assertEqual(self.browser.text("output"), "wavefront 2: lanes 4-7")
        self.assertEqual(self.browser.count(".unfolded .row.dimmed"), 7)
        # A wavefront has a row in each of the two bands.
        self.assertEqual(self.browser.count(".folded .row:not(.dimmed)"), 2)

    def test_playground_follows_typing_and_agrees_with_the_command(self) -> None:
        code = "double tile[64][24]; tile[threadIdx.x * 2][3]"
        self.browser.open(self.make_page("explain", "shared", code))
        expected = self.browser.text(".explanation")

        self.open_at_each_width(BUILD / "playground.html", "playground")
        self.assertIn("32-way", self.browser.text("#answer"))
        self.browser.paste_over("[name=banks]", "33")
        self.assertIn("no bank conflict", self.browser.text("#answer"))
        self.browser.click("#examples button", "Misaligned")
        self.assertIn("5 sectors where 4 would do", self.browser.text("#answer"))
        self.browser.click("#examples button", "Padded")
        self.browser.paste_over("textarea", code)
        self.assertEqual(self.browser.text("#answer"), expected)
        self.browser.paste_over("textarea", "1 / (lane - 3) + 9 // <b>")
        self.assertIn(
            "lane 3 divides by zero\n  1 / (lane - 3) + 9 // <b>\n    ^",
            self.browser.text("#error"),
        )
        self.browser.paste_over("textarea", "(" * 5000)
        self.assertIn("nested", self.browser.text("#error"))

    def test_playground_knows_swizzles_and_the_layouts_of_wgmma(self) -> None:
        self.browser.open(BUILD / "playground.html")
        self.browser.click("#examples button", "Swizzled ldmatrix")
        self.assertIn("no bank conflict", self.browser.text("#answer"))
        self.browser.find("[name=swizzle]").send_keys("none")
        self.assertIn("give its map the 128-byte swizzle", self.browser.text("#answer"))
        self.browser.click("#examples button", "TMA tile")
        self.assertIn("0x4000004000010002", self.browser.text("#answer"))
        self.browser.click("#examples button", "Accumulator")
        self.assertIn("Each thread holds 64 values", self.browser.text("#answer"))

    def test_playground_obeys_the_rules_of_the_chosen_gpu(self) -> None:
        self.browser.open(BUILD / "playground.html")
        self.browser.find("[name=gpu]").send_keys("g80")
        self.assertIn("16-way", self.browser.text("#answer"))
        self.browser.click("#examples button", "Misaligned")
        self.assertIn("32 sectors where 4 would do", self.browser.text("#answer"))
        self.assertIn("on g80 (not validated)", self.browser.text("#answer"))


class BankPictureTest(PageCase):
    def check_picture(self, banks: int = 32) -> None:
        self.assertEqual(self.browser.evaluate(LEGIBLE_COLUMNS), [str(n) for n in range(banks)])
        self.assertEqual(self.browser.evaluate(LANES_IN_VIEW), 32)

    @at_each_width
    def test_explain_shows_every_bank(self, width: int) -> None:
        for banks in (32, 33):
            code = "float a[32][32]; a[threadIdx.x][31]"
            page = self.make_page("explain", "shared", code, f"--set=shared.banks={banks}")
            self.browser.open(page, width)
            self.check_picture(banks)

    @at_each_width
    def test_the_report_shows_every_bank(self, width: int) -> None:
        trace = self.write("k.txt", "kernel k\nload shared 8*lane\n")
        self.browser.open(self.make_page("run", trace), width)
        self.check_picture()

    @at_each_width
    def test_the_playground_shows_every_bank_and_sector(self, width: int) -> None:
        self.browser.open(BUILD / "playground.html", width)
        self.check_picture()
        self.browser.click("#examples button", "Misaligned")
        self.assertEqual(self.browser.evaluate(LEGIBLE_COLUMNS), [f"sector {n}" for n in range(4)])
        self.assertEqual(self.browser.evaluate(LANES_IN_VIEW), 32)
