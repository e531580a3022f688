"""Sphinx's settings for `make docs`.

The pages are GitHub's Markdown, and the site's root is the checkout's, so that one link works in
both. What only the site has is added as the pages are read, by sphinx_pages.py.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from hbfs import __version__

project, release = "hbfs", __version__
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "results/reference/*/report/report.md",
]
exclude_patterns = [".*", "build"]
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "docs.sphinx_pages",
]
myst_heading_anchors = 6
smartquotes = False  # which would turn a flag's two hyphens into a dash

html_theme = "furo"
html_title = f"hbfs {release}"
html_theme_options = {"light_css_variables": {"code-font-size": "72%"}}  # 100 columns fit
html_show_copyright = html_copy_source = False

default_role = "py:obj"  # a name in backticks links to its entry, if it has one
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
napoleon_use_ivar = True
strip_signature_backslash = True  # without which support_ loses its underscore
maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"
