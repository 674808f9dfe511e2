"""Links, anchors, files and variables that the manual names are there."""

import os.path
import re
from importlib.util import find_spec
from itertools import pairwise

from hyperdrive import usage
from hyperdrive.workspaces.directory.config import Config
from tests.manual.pages import PAGES, SPANS, TOKENS, shell_lines, tokens

TEXT = "\n".join(PAGES.values())
SOURCE = "".join(
    path.read_text()
    for package in {app.partition(".")[0] for app in usage.APPS}
    for path in (usage.ROOT / package).rglob("*.py")
)
LINKS = [
    (page, child.attrs.get("href") or child.attrs["src"])
    for page, token in tokens("inline")
    for child in token.children
    if child.type in ("link_open", "image")
]


def anchors(page):
    headings = [text.content for opening, text in pairwise(TOKENS[page]) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page
    return (usage.ROOT / target).exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_its_heading():
    inner = [(page, link) for page, link in LINKS if "://" not in link]
    assert len(inner) > 200
    assert [each for each in inner if not leads_somewhere(*each)] == []


def test_the_readme_links_to_every_page():
    assert PAGES.keys() - {link for page, link in LINKS if page == "README.md"} == {"README.md"}


def test_every_file_of_the_repository_that_is_named_exists():
    folders = "|".join(path.name for path in usage.ROOT.iterdir() if path.is_dir() and not path.name.startswith("."))
    named = {span.text for span in SPANS if re.fullmatch(rf"({folders}|\.ci)/[a-z_/.-]*", span.text)}
    named.discard("deploy/.env")  # the reader writes it
    assert "deploy/nginx.conf" in named
    assert [path for path in named if not (usage.ROOT / path).exists()] == []


def test_every_module_and_make_target_that_is_run_exists():
    modules = set(re.findall(r"python -m ((?:benchmarks|tests)\.[\w.]+)", TEXT))
    targets = {code.text.split()[1] for code in [*SPANS, *shell_lines()] if code.text.startswith("make ")}
    assert modules and [module for module in modules if not find_spec(module)] == []
    assert targets and targets <= set(re.findall(r"^([a-z-]+):", (usage.ROOT / "Makefile").read_text(), re.MULTILINE))


def test_every_variable_is_one_that_the_code_has():
    known = set(re.findall(r"HYPERDRIVE_\w+", SOURCE)) | {
        f"HYPERDRIVE_LDAP_{key.upper()}" for key in Config.model_fields
    }
    assert set(re.findall(r"HYPERDRIVE_\w+", TEXT)) - known == set()


def test_the_table_of_ldap_s_settings_is_complete():
    cells = re.findall(r"^\| (`[A-Z_`, ]+) \|", PAGES["docs/ldap.md"], re.MULTILINE)
    assert {name.lower() for name in re.findall(r"\w+", " ".join(cells))} == Config.model_fields.keys()
