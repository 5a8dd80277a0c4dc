"""Sphinx's settings. Nothing here may make a page ask the network for anything."""

from typing import Any

project = html_title = "The RIFIFI compendium"
extensions = ["myst_nb", "sphinx-mathjax-offline", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_digits = False  # "$5 and $6" are prices
myst_heading_anchors = 4
nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # computed prose has tables and links
nb_code_prompt_show = "Show the imports"
nb_code_prompt_hide = "Hide the imports"
highlight_language = "none"

default_role = "literal"
autodoc_default_options = {"members": True, "inherited-members": True}
autodoc_typehints = "none"
napoleon_use_ivar = True
strip_signature_backslash = True  # or `labels_` is read as a link, and loses its underscore
maximum_signature_line_length = 60
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "footer_content_items": [], "navbar_persistent": []}
html_context = {"default_mode": "light"}  # as the figures are
html_static_path = ["static"]
html_css_files = ["book.css"]
html_copy_source = False
html_use_index = False
html_show_search_summary = False  # a page opened from a file may not fetch another


def _skip_borrowed(_app: Any, _what: str, _name: str, member: Any, *_: Any) -> bool | None:
    """scikit-learn's methods are documented by scikit-learn."""
    return True if str(getattr(member, "__module__", "")).startswith("sklearn") else None


def setup(app: Any) -> None:
    app.connect("autodoc-skip-member", _skip_borrowed)
