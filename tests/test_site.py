"""The built manual is whole, needs no network, and says of the API what the code says."""

import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import helmholtz
from helmholtz.api.keys import ProblemKeys
from helmholtz.api.verbs import VERBS
from helmholtz.cli import arguments
from helmholtz.reading import limits

ROOT = Path(__file__).parent.parent
PAGES = sorted((ROOT / "docs").glob("*.md"))
SPHINX_OWN = {"search", "genindex", "py-modindex"}
FUNCTIONS = [name for name in helmholtz.__all__ if inspect.isfunction(getattr(helmholtz, name))]
KEYS = dict(runpy.run_path(str(ROOT / "docs/extensions/keywords.py"))["rows"]("problem-file"))


def rendered(path):
    """A Markdown file as a code host shows it."""
    return BeautifulSoup(MarkdownIt("gfm-like", {"linkify": False}).render(path.read_text("utf-8")), "html.parser")


def headings(page):
    return page.find_all(["h1", "h2", "h3", "h4"])


def targets(page):
    return [tag[key] for key in ("href", "src") for tag in page.find_all(attrs={key: True}) if tag.name != "use"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "sphinx", "-q", "-W", "--keep-going", ROOT / "docs", folder]
    done = subprocess.run(build, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in folder.glob("*.html")}


def built(site, name):
    return next(page for path, page in site.items() if path.stem == name)


def test_every_page_is_in_the_site_and_in_its_contents(site):
    assert not SPHINX_OWN & {page.stem for page in PAGES}, "Sphinx would overwrite it"
    contents = targets(built(site, "index").find(class_="sidebar-tree"))
    for page in PAGES:
        assert built(site, page.stem).h1.text.removesuffix("¶") == rendered(page).h1.text
        assert page.stem == "index" or f"{page.stem}.html" in contents


def test_the_readme_lists_every_page():
    listed = {urldefrag(target).url for target in targets(rendered(ROOT / "README.md"))}
    assert not {f"docs/{page.name}" for page in PAGES if page.stem != "index"} - listed


def test_the_links_of_the_site_resolve(site):
    anchors = {path: {tag["id"] for tag in page.find_all(id=True)} for path, page in site.items()}
    for path, page in site.items():
        for link in map(urlsplit, targets(page)):
            if not link.netloc:
                target = path.parent / link.path if link.path else path
                assert target.exists(), (path.name, link)
                assert not link.fragment or unquote(link.fragment) in anchors[target], (path.name, link)


def test_the_links_of_the_markdown_resolve():
    pages = {path: rendered(path) for path in [*PAGES, *ROOT.glob("*.md")]}
    for path, page in pages.items():
        for link in map(urlsplit, targets(page)):
            if not link.netloc:
                target = (path.parent / link.path).resolve() if link.path else path
                assert target.exists(), (path.name, link)
                if link.fragment:
                    slugs = [re.sub(r"[^\w -]", "", h.text.lower()).replace(" ", "-") for h in headings(pages[target])]
                    assert slugs.count(link.fragment) == 1, (path.name, link)


def test_mathematics_is_typeset_without_a_network(site):
    for path, page in site.items():
        loaded = [tag.get("src") or tag.get("href", "") for tag in page.find_all(["script", "link", "img"])]
        assert not [target for target in loaded if "//" in target], path.name
        assert not page.find("span", class_="math"), "TeX is left for a script"
        assert not [formula for formula in page.find_all("math") if "\\" in formula.text], "a command was not converted"
    assert any(formula.mfrac for formula in built(site, "concepts").find_all("math", display="block"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_reference_has_the_real_parameters_and_an_example(site, name):
    (entry,) = (entry for page in site.values() if (entry := page.find("dt", id=f"helmholtz.{name}")))
    shown = {name.text for parameter in entry(class_="sig-param") for name in parameter(class_="n")}
    if name in VERBS:
        assert "keys" not in shown and VERBS[name].keys - {"lagrangian", "other"} <= shown
    assert f"helmholtz.{name}(" in entry.find_next_sibling("dd").pre.text


def test_the_tables_of_keys_say_which_verbs_take_each():
    verbs = [verb for verb in VERBS.values() if not verb.on_recordings]
    taken = {*ProblemKeys.__annotations__}.union(*(verb.keys for verb in verbs))
    assert KEYS.keys() == taken - {"first", "second"} | {"timeout"}
    for key, row in KEYS.items():
        if "verbs" in row:
            named = {verb.name for verb in verbs} if row["verbs"] == "all" else set(row["verbs"].split(", "))
            assert named == {verb.name for verb in verbs if key in verb.keys}, key


def test_the_tables_of_keys_name_the_flag_of_each():
    for flag, settings in (arguments.PROBLEM | arguments.OPTIONS).items():
        assert re.match(f"`{flag}[ `]", KEYS[settings.get("dest", flag[2:].replace("-", "_"))]["flag"]), flag


def test_each_record_is_named():
    names = {code.text for name in ("api", "fields") for code in rendered(ROOT / f"docs/{name}.md").find_all("code")}
    assert not {path.rpartition(".")[2] for verb in VERBS.values() for path in verb.records} - names


def test_each_limit_on_input_is_stated():
    text = "".join(rendered(ROOT / f"docs/{name}.md").text for name in ("notation", "programs"))
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*", text)}
    assert not {name: limit for name, limit in vars(limits).items() if name.isupper() and limit not in stated}
