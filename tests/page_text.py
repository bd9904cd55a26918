"""The text of a page, for tests that need no browser."""

import html
import re


def without_tags(markup):
    """The text of some HTML, with each run of white space as one blank."""
    text = markup.decode() if isinstance(markup, bytes) else markup
    return " ".join(html.unescape(re.sub("<[^>]*>", "", text)).split())
