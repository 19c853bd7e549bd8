"""Uses the report of a program of many launches in Chromium."""

import re
from pathlib import Path

from page_case import PageCase, on_laptop_and_phone

CHOSEN = "[aria-label=Launches] [aria-current=true]"
TOTAL = r"^(\w+) +([\d,]+) +(\S+ .?s) +(\S+%) +(?:\S+ \w*B +)?(\S+ \w*B) +#\d+ +(.+)$"


def launches(count: int) -> str:
    """Of five names, in three streams. Hardly two of them take the same time."""
    return "".join(
        f"kernel step_{n % 5} grid {1 + n % 13} block {32 + 32 * (n % 3)} stream {1 + n % 3}\n"
        f"load {0x10000000 + n % 97 * 0x8000:#x} stride {4 + 4 * (n % 5)}\n"
        f"compute {8 + n * 11 % 37}\n"
        for n in range(count)
    )


class LaunchesTest(PageCase):
    def page_of(self, count: int) -> Path:
        return self.make_page("run", self.write("many.txt", launches(count)), "--advice=off")

    def shown(self) -> str:
        return self.browser.text("#kernel h2").split(":")[0].removeprefix("Kernel ")

    def check_highlight(self) -> None:
        self.assertEqual(self.browser.texts(f"{CHOSEN} button"), [self.shown()])

    @on_laptop_and_phone
    def test_totals_are_the_terminals_and_lead_to_their_launches(self, width: int) -> None:
        page = self.page_of(60)
        self.browser.open(page, width)
        self.assertIn("They overlap", self.browser.text("#totals"))
        printed = re.findall(TOTAL, self.screen_of(page), re.MULTILINE)
        columns = ("Kernel", "Launches", "Time", "Share", "DRAM", "Bottleneck")
        rows = self.browser.rows("Totals")
        shown = [tuple(row[title].replace("µ", "u") for title in columns) for row in rows]
        self.assertEqual((len(shown), shown), (5, printed))

        self.browser.click("[aria-label=Totals] td button", "step_3")
        listed = self.browser.rows("Launches")
        self.assertEqual([row["Kernel"] for row in listed], ["step_3"] * 12)
        self.assertEqual(self.shown(), listed[0]["Launch"])
        self.assertTrue(self.browser.is_on_screen(CHOSEN))
        self.browser.reload()
        self.assertEqual(self.browser.rows("Launches"), listed)
        self.browser.click("button", "List all names")
        self.assertEqual(len(self.browser.rows("Launches")), 60)
        self.assertEqual(self.shown(), listed[0]["Launch"])
        self.check_highlight()

    @on_laptop_and_phone
    def test_overloads_have_totals_of_their_own(self, width: int) -> None:
        text = "kernel _Z5scalePf\ncompute 900\n" + "kernel _Z5scalePd\ncompute 1\n" * 2
        self.browser.open(self.make_page("run", self.write("two.txt", text)), width)
        for row in self.browser.rows("Totals"):
            self.browser.click(f"[aria-label=Totals] td[title='{row['Kernel']}']")
            self.assertEqual(str(len(self.browser.rows("Launches"))), row["Launches"])
        self.assertEqual({row["Launches"] for row in self.browser.rows("Totals")}, {"1", "2"})

    @on_laptop_and_phone
    def test_the_highlighted_row_is_the_kernel_that_is_shown(self, width: int) -> None:
        self.browser.open(self.page_of(700), width)
        self.check_highlight()
        self.browser.click("[aria-label=Launches] tr:nth-child(40) button")
        chosen, name = self.shown(), self.browser.text(f"{CHOSEN} .name")
        self.browser.paste_over("#filter", name)
        self.assertEqual(self.shown(), chosen)
        self.check_highlight()

        other = "step_1" if name == "step_0" else "step_0"
        self.browser.paste_over("#filter", other.upper())
        self.assertIn(other, self.browser.text("#kernel h2"))
        self.check_highlight()
        self.browser.wait_until(f"location.hash.endsWith('{other.upper()}')")
        self.browser.open(self.browser.evaluate("location.href"), width)
        self.assertTrue(self.browser.is_on_screen(CHOSEN))
        self.browser.paste_over("#filter", "absent")
        self.assertIn("Nothing matches", self.browser.text("#name"))
        self.browser.paste_over("#filter", "step")
        self.assertEqual(self.shown(), chosen)
        self.check_highlight()

    @on_laptop_and_phone
    def test_sorting_and_paging_highlight_no_other_row(self, width: int) -> None:
        self.browser.open(self.page_of(700), width, fragment="#kernel=650")
        self.check_highlight()
        self.browser.click("[aria-label=Launches] th button", "Launch")
        self.assertEqual(self.browser.count(CHOSEN), 0)
        self.browser.click("#name .pager button", "Next")
        self.assertEqual(self.browser.rows("Launches")[0]["Launch"], "301")
        self.assertEqual(self.browser.count(CHOSEN), 0)
        self.browser.click("#name .pager button", "Go to the chosen row")
        self.assertIn("601 to 700 of 700", self.browser.text("#name .pager"))
        self.assertEqual(self.browser.texts(f"{CHOSEN} button"), ["650"])
        self.browser.evaluate("document.getElementById('name').scrollIntoView()")
        self.assertTrue(self.browser.is_on_screen(CHOSEN))

    @on_laptop_and_phone
    def test_thousands_of_launches_make_a_small_page_that_has_them_all(self, width: int) -> None:
        last = "kernel step_2 grid 132 block 256\nload shared 128*lane repeat 64\n"
        page = self.make_page("run", self.write("many.txt", launches(10000) + last), "--advice=off")
        self.assertLess(page.stat().st_size, 34 << 20)
        self.browser.open(page, width)
        self.assertLess(self.browser.count("*"), 5000)
        self.assertIn("10,001 launches", self.browser.text("#totals"))
        # It came after the page was full, but it is the longest.
        self.assertEqual(self.shown(), "10001")
        self.assertIn("32-way", self.browser.text("#instruction"))

        self.browser.open(page, width, fragment="#kernel=9998")
        self.assertIn("Bottleneck:", self.browser.text("#kernel"))
        self.assertIn("--kernel 9998", self.browser.text(".omitted"))
        self.browser.click(".omitted a")
        self.assertEqual(self.shown(), "10001")
        self.check_highlight()

    @on_laptop_and_phone
    def test_a_thousand_names_are_drawn_only_as_needed(self, width: int) -> None:
        text = "".join(f"kernel k{n}\nload shared 0 stride {4 * (n % 64)}\n" for n in range(1000))
        page = self.make_page("run", self.write("names.txt", text))
        self.assertLess(page.stat().st_size, 2_500_000)
        self.browser.open(page, width)
        self.assertLess(self.browser.count("*"), 7000)
        self.browser.paste_over("#filter", "k968")
        self.assertEqual(self.browser.text("#kernel h2"), "Kernel 969: k968")
        self.assertIn("8-way", self.browser.text("#instruction"))
