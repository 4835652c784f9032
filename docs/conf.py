"""The manual as a site: `make docs`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "extensions"))

project = "helmholtz"
extensions = ["myst_parser", "sphinx.ext.autodoc", "mathml", "keywords"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # primes are derivatives
default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
html_math_renderer = "mathml"
html_theme = "furo"
html_title = "helmholtz"
html_show_copyright = False
