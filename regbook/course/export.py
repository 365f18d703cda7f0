"""What JupyterLab's File ▸ Export ▸ HTML keeps, under its default of "Sanitize HTML output".

nbconvert's own filter allows so few tags that headings, tables and folded answers show as text.
"""

import re

import bleach
from bleach.css_sanitizer import CSSSanitizer

_TAGS = """a abbr b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i
img kbd li ol p pre small span strong sub summary sup table tbody td tfoot th thead tr u ul"""
_ATTRIBUTES = "align alt class colspan height href id open rowspan src start style title width"


def clean_html(html: str | bytes) -> str:
    """Remove whatever could run, and keep the structure of the text."""
    text = html.decode() if isinstance(html, bytes) else html
    return bleach.clean(
        re.sub(r"(?is)<(script|style)\b.*?</\1>", "", text),  # Their text would be left showing.
        tags=set(_TAGS.split()),
        attributes=_is_allowed,
        protocols={"http", "https", "mailto", "data"},
        css_sanitizer=CSSSanitizer(),
        strip=True,
    )


def _is_allowed(tag: str, name: str, value: str) -> bool:
    is_page_in_a_link = tag == "a" and "data:" in re.sub(r"\s", "", value).lower()
    return name in _ATTRIBUTES.split() and not is_page_in_a_link
