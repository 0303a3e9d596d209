"""Every relative link resolves, and the README links to every page."""

import re
import unittest

from support.manual import PAGES, read_prose, read_sections
from support.paths import ROOT


def find_links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_prose(page))


class LinksTest(unittest.TestCase):
    def test_links_resolve(self):
        for page in PAGES:
            for path, anchor in find_links(page):
                with self.subTest(f"{page.relative_to(ROOT)}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, list(read_sections(target)))

    def test_readme_links_to_each_page(self):
        linked = {ROOT / path for path, _ in find_links(ROOT / "README.md")}
        self.assertEqual(set(PAGES) - linked, {ROOT / "README.md"})

    def test_code_references_existing_pages(self):
        references = {(name, path.relative_to(ROOT))
                      for directory in ["benchmarks", "configs", "include", "python", "src"]
                      for path in (ROOT / directory).rglob("*") if path.is_file()
                      for name in re.findall(rb"docs/[\w/]+\.md", path.read_bytes())}
        self.assertTrue(references)
        self.assertEqual([pair for pair in references if not (ROOT / pair[0].decode()).exists()],
                         [])


if __name__ == "__main__":
    unittest.main()
