"""What a reader chooses on a page lives in its address."""

import html
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from page_case import BUILD, MARKUP, TRACES, PageCase, on_laptop_and_phone

PROGRAM = """kernel first grid 132 block 256
compute 900
kernel second
load shared 128*lane text "WORST"
load shared 8*lane text "MILD"
kernel third
store 0x1000
"""
PLAYGROUND = BUILD / "playground.html"
# What the controls say and the page shows, but for the last good picture that an error leaves.
STATE = """[
    [...document.querySelectorAll("select, input:not([type=range]), textarea")].map((e) => e.value),
    [...document.querySelectorAll("[aria-current=true]")].map((row) => row.textContent),
    document.querySelector("main").innerText
        .replace(document.querySelector(".stale")?.innerText, ""),
]"""


class ViewTest(PageCase):
    def report(self) -> Path:
        return self.make_page("run", self.write("program.txt", PROGRAM))

    def validation(self) -> Path:
        traces = [TRACES / f"{name}.gtrace" for name in ("latency_l1", "texture_1d")]
        return self.make_page("validate", *traces, "--tolerance=none", "--mean-tolerance=none")

    def sweep(self) -> Path:
        trace = self.write("k.txt", "kernel k grid 8 block 256\nload shared 128*lane repeat 64\n")
        keys = ["--vary=shared.banks=16,32,33", "--vary=sm.count=2,4"]
        return self.make_page("sweep", trace, *keys, f"--store={self.folder}/store")

    def state(self) -> object:
        return self.browser.evaluate(STATE)

    def check_steps(self, page: Path, width: int, *steps: Callable[[], None]) -> None:
        """Each step changes the page, and every way of coming back to it shows the same."""
        for address in (page.as_uri(), self.serve(page)):
            self.browser.open(address, width)
            states = [self.state()]
            for step in steps:
                step()
                self.assertNotIn(self.state(), states)
                states.append(self.state())
            self.browser.reload()
            self.assertEqual(self.state(), states[-1])
            link = self.browser.evaluate("location.href")

            self.browser.navigate("data:text/html,<p>Elsewhere")
            for state in reversed(states):
                self.browser.back()
                self.assertEqual(self.state(), state)
            for state in states[1:]:
                self.browser.forward()
                self.assertEqual(self.state(), state)
            self.browser.open(link, width)
            self.assertEqual(self.state(), states[-1])

    @on_laptop_and_phone
    def test_the_report_keeps_its_kernel_instruction_name_and_filter(self, width: int) -> None:
        self.check_steps(
            self.report(),
            width,
            lambda: self.browser.click("[aria-label=Totals] td", "third"),
            lambda: self.browser.paste_over("#filter", "i"),
            lambda: self.browser.click("[aria-label=Totals] td", "second"),
            lambda: self.browser.click("[aria-label=Instructions] td", "MILD"),
        )
        self.assertIn("MILD", self.browser.text("#instruction pre"))
        self.assertTrue(self.browser.is_on_screen("#instruction pre"))

    @on_laptop_and_phone
    def test_validation_keeps_its_metric(self, width: int) -> None:
        self.check_steps(
            self.validation(),
            width,
            lambda: self.browser.choose("select", "instructions"),
            lambda: self.browser.choose("select", "l2.read.sectors"),
        )
        self.assertEqual(self.browser.evaluate("location.hash"), "#metric=l2.read.sectors")
        self.assertIn("l2.read.sectors", self.browser.text(".plot"))

    @on_laptop_and_phone
    def test_a_sweep_keeps_each_menu_and_its_filter(self, width: int) -> None:
        def second_of(section: str) -> Callable[[], None]:
            menu = f"#{section} select"
            return lambda: self.browser.choose(menu, self.browser.texts(f"{menu} option")[1])

        self.check_steps(
            self.sweep(),
            width,
            second_of("speedup"),
            second_of("bars"),
            lambda: self.browser.paste_over("#filter", "banks=33"),
        )
        self.assertIn("Speed-up by SM count", self.browser.text("#speedup svg"))
        self.assertEqual(self.browser.count("#runs tbody tr"), 2)

    @on_laptop_and_phone
    def test_the_playground_keeps_its_code_and_every_option(self, width: int) -> None:
        code = "// 50% & #1 + é\nhalf a[64][64];"
        menus = {"gpu": "h200", "kind": "store", "bytes": "4", "swizzle": "64"}
        fields = {"banks": "16", "offset": "1024", "block": "64", "warp": "1", "code": code}
        self.check_steps(
            PLAYGROUND,
            width,
            lambda: self.browser.click("#examples button", "Padded"),
            *[lambda k=k, v=v: self.browser.choose(f"[name={k}]", v) for k, v in menus.items()],
            *[
                lambda k=k, v=v: self.browser.paste_over(f"[name={k}]", v)
                for k, v in fields.items()
            ],
            lambda: self.browser.choose("[name=space]", "K-major tile"),
        )
        menus["space"] = "K-major tile"
        self.assertEqual(self.browser.text("#error"), "")
        self.assertEqual(self.browser.count("form [name]"), len(menus) + len(fields))
        for name, value in {**menus, **fields}.items():
            self.assertEqual(self.browser.value(f"form [name={name}]"), value)

    @on_laptop_and_phone
    def test_typing_is_one_step_and_writes_the_history_at_a_bounded_rate(self, width: int) -> None:
        self.browser.open(PLAYGROUND, width)
        before = self.state()
        # All the keys come before any timer can fire.
        writes = self.browser.evaluate("""(() => {
            let writes = 0;
            for (const method of ["pushState", "replaceState"]) {
                const write = history[method].bind(history);
                history[method] = (...all) => (++writes, write(...all));
            }
            const field = document.querySelector("textarea");
            for (const key of " // " + "x".repeat(150) + "end") {
                field.value += key;
                field.dispatchEvent(new Event("input", { bubbles: true }));
            }
            return writes;
        })()""")
        self.assertEqual(writes, 1)
        self.browser.wait_until("location.hash.endsWith('xend')")
        self.browser.back()
        self.assertEqual(self.state(), before)

    @on_laptop_and_phone
    def test_a_stale_address_gives_the_usual_page(self, width: int) -> None:
        keys = ("kernel", "instruction", "name", "metric", "bars", "gpu", "space", "banks")
        fragments = [urlencode(dict.fromkeys(keys, text)) for text in (MARKUP, "constructor")]
        fragments += ["kernel=99&instruction=0x9999", "%E0%A4&&=&kernel=%", "nowhere"]
        for page in (self.report(), self.validation(), self.sweep(), PLAYGROUND):
            self.browser.open(page, width)
            usual = self.state()
            for fragment in fragments:
                self.browser.navigate(f"{page.as_uri()}#{fragment}")
                self.assertEqual(self.state(), usual, fragment)
            self.browser.open(page, width, fragment=f"#{fragments[0]}")
            self.assertEqual(self.state(), usual)

    @on_laptop_and_phone
    def test_text_from_the_address_stays_text(self, width: int) -> None:
        fragment = "#" + urlencode({"filter": MARKUP, "code": MARKUP})
        for page, field in ((self.report(), "#filter"), (PLAYGROUND, "textarea")):
            self.browser.open(page, width, fragment=fragment)
            self.assertEqual(self.browser.value(field), MARKUP)
            self.assertEqual(self.browser.count("img"), 0)
            self.assertIsNone(self.browser.evaluate("window.ran"))

    @on_laptop_and_phone
    def test_an_anchor_keeps_the_place(self, width: int) -> None:
        for go_there in (
            lambda: self.browser.click("a", "The whole program"),
            lambda: self.browser.navigate(f"{self.report().as_uri()}#program"),
        ):
            self.browser.open(self.report(), width, fragment="#kernel=3")
            self.assertTrue(self.browser.is_on_screen("#kernel h2"))
            go_there()
            self.assertTrue(self.browser.is_on_screen("#program h2"))
            self.browser.reload()
            self.assertEqual(self.browser.text("#kernel h2"), "Kernel 3: third")
            self.assertTrue(self.browser.is_on_screen("#program h2"))

    @on_laptop_and_phone
    def test_back_returns_to_the_list(self, width: int) -> None:
        self.browser.open(self.report(), width)
        self.browser.click("[aria-label=Launches] td", "third")
        self.assertFalse(self.browser.is_on_screen("#filter"))
        self.browser.back()
        self.browser.wait_until("document.querySelector('#filter').getBoundingClientRect().top > 0")
        self.assertTrue(self.browser.is_on_screen("[aria-label=Launches] [aria-current=true]"))

    @on_laptop_and_phone
    def test_the_report_works_in_the_sandboxed_frame_of_a_notebook(self, width: int) -> None:
        page = self.report().read_text().replace("<head>", '<head><base href="about:srcdoc">')
        frame = f'<iframe sandbox="allow-scripts" height=600 srcdoc="{html.escape(page)}"></iframe>'
        self.browser.open(self.write("notebook.html", frame), width)
        self.browser.enter_frame("iframe")
        self.browser.click("[aria-label=Launches] td", "third")
        self.assertEqual(self.browser.text("#kernel h2"), "Kernel 3: third")
