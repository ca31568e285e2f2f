"""Tries the pages of `grade` in Chromium: python3 tests/browser/report.py PATH/TO/faultmark"""

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

TEMPLATE = Path(__file__).resolve().parents[2] / "fixtures" / "templates" / "python"
ESSAY = """
[[task]]
id = "essay"
[task.written]
file = "answers.txt"
question = [{ label = "why", points = 2, prompt = "Why a median?", rubric = "Names outliers" }]
"""
STUDENTS = 2000
MARKUP = "</pre></script><img src=x onerror=alert(1)>"
ODD_NAME = 'Zoë "<b>" & #1'
STATUSES = {
    "caught": "caught",
    "crashed": "crashed on it",
    "missed": "missed",
    "not-run": "not run",
}

# The lowest ratio of contrast between a visible text and what is behind it, as WCAG defines it.
CONTRAST = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const value = parts(colour)[index] / 255;
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  }, 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return parts(colour)[3] === 0 ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.body.querySelectorAll("*")]
    .filter((element) => element.checkVisibility() && element.firstChild?.nodeValue?.trim())
    .map((element) => light(getComputedStyle(element).color) / light(behind(element)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def grade_class(binary, folder):
    """A few students of the template course, and enough who did not start to make 2,000."""
    course = shutil.copytree(TEMPLATE, folder / "course")
    manifest = course / "graders" / "example.toml"
    manifest.write_text(manifest.read_text() + ESSAY)
    model = (course / "fixtures" / "example" / "model" / "homework.py").read_text()
    testing = model + "\n\ndef test_median():\n    assert {}\n"
    students = {
        "by-the-book": {"homework.py": model, "answers.pdf": "%PDF-1.4\n"},
        "happy-path": {"homework.py": testing.format("median([1, 2, 4, 8]) == 3")},
        ODD_NAME: {
            "homework.py": testing.format(f"False, {MARKUP!r}"),
            "answers.txt": f"[why]\n{MARKUP}\n",
        },
    }
    for number in range(STUDENTS - len(students)):
        students[f"zz-{number:04}"] = {"answers.txt": "[why]\nNo idea.\n" if number % 2 else ""}
    for name, files in students.items():
        (folder / "class" / name).mkdir(parents=True)
        for file, text in files.items():
            (folder / "class" / name / file).write_text(text)
    subprocess.run([binary, "grade", manifest, "class", "--out", "out"], check=True, cwd=folder)
    return folder / "out"


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.out = grade_class(BINARY, Path(folder.name))
        results = (json.loads(path.read_bytes()) for path in cls.out.glob("students/*/result.json"))
        cls.results = {result["name"] or result["student"]: result for result in results}
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        cls.browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])

    def open(self, **options):
        context = self.browser.new_context(offline=True, **options)
        self.addCleanup(context.close)
        page, trouble = context.new_page(), []
        for event in ("pageerror", "console", "dialog", "requestfailed"):
            page.on(event, lambda found: trouble.append(found))
        self.addCleanup(self.assertEqual, trouble, [])
        page.goto((self.out / "index.html").as_uri())
        return page

    def test_everyone_is_counted_and_few_rows_are_drawn(self):
        page = self.open()
        counts = page.locator(".histogram b").all_inner_texts()
        self.assertEqual(sum(int(count or 0) for count in counts), STUDENTS)
        self.assertLess(page.locator("*").count(), 10_000)
        status = page.locator("#roster [role=status]")
        expect(status).to_have_text(f"1–50 of {STUDENTS}")
        page.locator("#roster").get_by_role("button", name="Next").press("Enter")
        expect(status).to_have_text(f"51–100 of {STUDENTS}")

    def test_the_roster_sorts_by_keyboard(self):
        page = self.open()
        scores = sorted(result["score"] for result in self.results.values())
        header = page.locator("#roster thead th").nth(1)
        for order, wanted in (("ascending", scores), ("descending", scores[::-1])):
            header.get_by_role("button").press("Enter")
            expect(header).to_have_attribute("aria-sort", order)
            shown = page.locator("#roster tbody td:first-of-type").all_inner_texts()
            self.assertEqual([float(score) for score in shown], wanted[:50])

    def test_the_filter_leads_to_a_students_own_page(self):
        page = self.open()
        page.keyboard.type("/HAPPY")
        for rows in ("#roster tbody tr", "#map tbody tr"):
            expect(page.locator(rows)).to_have_count(1)
        page.locator("#roster tbody a").press("Enter")
        expect(page.locator("h1")).to_have_text("happy-path")
        expect(page.locator("#total b")).to_have_text(f"{self.results['happy-path']['score']:g}")
        self.assertNotIn("by-the-book", page.content())
        page.go_back()
        expect(page.locator("#filter")).to_have_value("HAPPY")
        expect(page.locator("#roster tbody tr")).to_have_count(1)

    def test_the_heat_map_shows_the_verdicts_and_follows_the_keys(self):
        page = self.open()
        page.locator("#filter").fill("happy-path")
        tasks = self.results["happy-path"]["tasks"]
        wanted = [STATUSES[status] for task in tasks for status in task["faults"].values()]
        cells = page.locator("#map tbody td")
        shown = cells.evaluate_all("cells => cells.map(cell => cell.ariaLabel)")
        self.assertEqual(shown[: len(wanted)], wanted)
        page.locator("#map select").focus()
        for key in ("Tab", "ArrowRight"):
            page.keyboard.press(key)
        about = f"happy-path · {wanted[1]} · {tasks[0]['id']}, {list(tasks[0]['faults'])[1]}"
        expect(page.locator("#reading")).to_contain_text(about)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("happy-path")

    def test_the_heat_map_sorts_and_needs_no_colour(self):
        page = self.open(forced_colors="active")
        page.locator("#map select").select_option(label="Most missed first")
        missed = page.locator("#map tbody tr").evaluate_all(
            "rows => rows.map(row => row.querySelectorAll('.m').length)"
        )
        self.assertEqual(missed, sorted(missed, reverse=True))
        self.assertGreater(missed[0], 0)
        shapes = page.locator("#faults .legend i").evaluate_all(
            "keys => keys.map(key => getComputedStyle(key).backgroundImage)"
        )
        self.assertEqual(len({re.sub(r"rgb.*?\)", "", shape) for shape in shapes}), len(STATUSES))

    def test_the_queue_has_each_answer_beside_its_rubric(self):
        page = self.open()
        with open(self.out / "marks.csv", encoding="utf-8-sig", newline="") as sheet:
            waiting = len(list(csv.DictReader(sheet)))
        expect(page.locator(".figures div", has_text="To review").locator("dd")).to_have_text(
            str(waiting)
        )
        question = page.locator(".question").first
        expect(question.locator(".guide")).to_contain_text("Names outliers")
        guide = question.locator(".guide").bounding_box()
        answer = question.locator("article").first.bounding_box()
        self.assertGreaterEqual(answer["x"], guide["x"] + guide["width"])
        link = question.get_by_role("link", name="answers.pdf").first.get_attribute("href")
        self.assertTrue((self.out / link).is_file())

    def test_students_text_stays_text(self):
        page = self.open()
        page.locator("#filter").fill("zoe")
        expect(page.locator("#review pre")).to_have_text(MARKUP)
        page.locator("#roster").get_by_role("link", name=ODD_NAME).click()
        expect(page.locator("h1")).to_have_text(ODD_NAME)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)

    def test_both_pages_are_legible_in_light_and_dark_and_on_a_phone(self):
        backgrounds = set()
        for scheme in ("light", "dark"):
            page = self.open(color_scheme=scheme, viewport={"width": 390, "height": 800})
            for path in ("index.html", "students/happy-path/feedback.html"):
                page.goto((self.out / path).as_uri())
                self.assertGreaterEqual(page.evaluate(CONTRAST), 4.5)
                self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 390)
                backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(backgrounds), 2)

    def test_the_roster_is_whole_without_scripts(self):
        page = self.open(java_script_enabled=False)
        expect(page.locator("#roster tbody tr")).to_have_count(STUDENTS)
        expect(page.locator("#roster tbody tr").last).to_be_visible()


if __name__ == "__main__":
    BINARY = Path(sys.argv.pop(1)).resolve()
    unittest.main()
