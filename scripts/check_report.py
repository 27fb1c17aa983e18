"""Open HTML reports in Chromium at a laptop's width and a phone's, and list any text that is hard to read.

    python -m scripts.check_report runs/*/report.html [--screenshots DIR]

It looks for text that is clipped, that overlaps other text, or that is too small, in every tab and in each
figure as it would be saved. The exit status is 1 if there is any.
"""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

SCREENS = {"laptop": {"width": 1366, "height": 768}, "phone": {"width": 360, "height": 740}}

_FIND_FAULTS = Path(__file__).with_suffix(".js").read_text("utf-8")
_SHOW_EVERY_TAB = "document.querySelectorAll('.panel').forEach(panel => panel.classList.add('chosen'))"
_SHOW_AS_SAVED = """document.querySelectorAll('svg[data-whole]').forEach(svg => {
    svg.setAttribute('viewBox', svg.dataset.whole);
    svg.style.cssText = `width: ${svg.viewBox.baseVal.width}px; max-width: none`;
    svg.querySelector('.when-saved').style.display = 'inline';
})"""


def chromium_path() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


def faults_of(page: Page, report: Path) -> list[str]:
    """A line for each fault, which starts with where it was seen."""
    page.goto(report.absolute().as_uri())
    page.evaluate(_SHOW_EVERY_TAB)
    faults = []
    for screen, size in SCREENS.items():
        page.set_viewport_size(size)
        faults += [f"{screen}: {fault}" for fault in page.evaluate(_FIND_FAULTS, "body")]
    page.evaluate(_SHOW_AS_SAVED)
    return faults + [f"saved figure: {fault}" for fault in page.evaluate(_FIND_FAULTS, "svg")]


def save_screenshots(page: Page, report: Path, stem: Path) -> None:
    page.goto(report.absolute().as_uri())
    for screen, size in SCREENS.items():
        page.set_viewport_size(size)
        page.screenshot(path=f"{stem}-{screen}.png", full_page=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--screenshots", type=Path, metavar="DIR", help="named after the runs' folders")
    arguments, total = parser.parse_args(), 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path()).new_page(offline=True)
        for report in arguments.reports:
            faults = faults_of(page, report)
            print(f"{report}: {len(faults)} faults", *faults, sep="\n  ")
            total += len(faults)
            if arguments.screenshots:
                save_screenshots(page, report, arguments.screenshots / report.absolute().parent.name)
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main())
