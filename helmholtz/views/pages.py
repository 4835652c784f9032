"""What surrounds a rendered answer. Free of SymPy, so that the command can finish one whose worker is gone."""

import unicodedata
from html import escape

GREEK_LETTERS = {  # those that LaTeX names: "alpha" is "α"
    (str.lower if c.islower() else str.title)(unicodedata.name(c).split()[-1].replace("LAMDA", "LAMBDA")): c
    for c in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
_LATEX = (
    {c: "\\" + c for c in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "—": "---", "’": "'", "−": "-"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "“": "``", "”": "''"}
    | {letter: rf"\ensuremath{{\{name}}}" for name, letter in GREEK_LETTERS.items()}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc"))

_STYLE = """
body { font: 17px/1.5 Georgia, serif; color: #1c1c1c; background: #fff; max-width: 54rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
h1, h2 { font-family: system-ui, sans-serif; font-weight: 600 }
h1 { font-size: 1.6rem }
h2 { font-size: 1.1rem; margin: 1.8rem 0 .6rem; border-bottom: 1px solid #ddd }
.formula { display: flex; flex-wrap: wrap; align-items: baseline; gap: .5rem 0; padding: .35rem 0 .35rem 1.5rem;
           overflow: auto hidden }
.formula math { math-style: normal; font-size: 1.08em; flex: none }
.note, figcaption { color: #555; font-size: .9em }
.note { margin-left: 2rem }
.incomplete { background: #fff4d6; padding: .6rem 1rem; border-left: 4px solid #d99b00 }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math, serif }
.brackets, .bars { border-inline: .07em solid; padding: .08em .22em; margin-inline: .12em }
.brackets { border-radius: .45em / 50% }
.brackets:has(> mtable) { border-radius: .6em / 1.4em }
.prime { font-family: Georgia, serif; padding-left: .12em }
.at { border-right: .06em solid; padding-right: .15em }
details { color: #444; font-size: .95em }
summary { cursor: pointer; color: #666 }
.dots { padding-bottom: .12em; font-weight: bold }
mtd { padding: .25em .5em }
table { border-collapse: collapse; border-block: 2px solid; margin: 1rem 0 }
th { border-bottom: 1px solid }
th, td { padding: .25rem .8rem; text-align: left; vertical-align: baseline }
pre { background: #f6f6f6; padding: 1rem; overflow-x: auto }
figure { margin: 1.5rem 0; text-align: center }
figure svg { max-width: 100%; height: auto }
"""


def latex_words(text: str) -> str:
    """Plain text in ASCII that any LaTeX engine sets as text."""
    return "".join(map(_latex_character, unicodedata.normalize("NFC", text)))


def _latex_character(c: str) -> str:
    if c in _LATEX:
        return _LATEX[c]
    if c.isascii() or c.isspace():
        return c if c.isprintable() and c.isascii() else " "
    letter, *marks = list(unicodedata.normalize("NFD", c))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(c):04X})"


def _incomplete(stopped: str) -> str:
    return f"This answer is incomplete: {stopped}."


def text(body: str, stopped: str = "") -> str:
    return f"{body}\n\n{_incomplete(stopped)}".lstrip() if stopped else body


def code(body: str, stopped: str, language: str) -> str:
    note = "".join(c if " " <= c <= "~" and c != "\\" else " " for c in _incomplete(stopped))
    return f"{body}\n\n{'//' if language == 'c' else '#'} {note}".lstrip() if stopped else body


def script(body: str, stopped: str) -> str:
    return code(body.rstrip("\n"), stopped, "numpy") + "\n"


def latex_body(body: str, stopped: str = "") -> str:
    return f"{body}\n\n{latex_words(_incomplete(stopped))}" if stopped else body


def latex(body: str, stopped: str = "") -> str:
    """A whole document. Its body needs only amsmath, so any part can be pasted into a paper."""
    preamble = r"\documentclass{article}", r"\usepackage{amsmath}", r"\usepackage[margin=2cm]{geometry}"
    settings = r"\allowdisplaybreaks", r"\setlength{\parindent}{0pt}", r"\setlength{\parskip}{1ex}"
    return "\n".join([*preamble, *settings, r"\begin{document}", "", latex_body(body, stopped), "", r"\end{document}"])


def html(body: str, stopped: str = "", heading: str = "helmholtz", title: str = "") -> str:
    """A page that loads nothing and runs nothing."""
    warning = html_remark(_incomplete(stopped)) if stopped else ""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{escape(title or heading)}</title>\n<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n<h1>{escape(heading)}</h1>{warning}\n{body}\n</body>\n</html>\n"
    )


def html_remark(text: str) -> str:
    return f'\n<p class="incomplete">{escape(text)}</p>'
