"""The manual's pages, and their sections by anchor."""

import re

from support.paths import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def read_prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def read_sections(page):
    """Maps the GitHub anchor of each heading to the text up to the next heading."""
    _, *parts = re.split(r"(?m)^#+ (.*)$", read_prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"): text
            for heading, text in zip(parts[::2], parts[1::2])}
