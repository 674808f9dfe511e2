from html.parser import HTMLParser

import pytest
from django import forms

from hyperdrive.widgets import Select


def parsed(markup):
    parser, found = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.handle_data = lambda text: found.extend(text.split())
    parser.feed(markup)
    return found


@pytest.mark.parametrize("value", [None, "", 0, "7", '"><b>', "unknown"])
def test_a_select_says_what_djangos_own_does(value):
    choices = [("", "All"), (0, "None"), (7, "Seven"), ('"><b>', "<i>x</i> & y")]
    ours, theirs = (kind(choices=choices).render("n", value, {"id": "n"}) for kind in (Select, forms.Select))
    assert parsed(ours) == parsed(theirs)
