"""The colours of everything that is shown, for light and dark surroundings."""

from string import Template

_LIGHT = {
    "paper": "#ffffff",
    "frame": "#f5f7fa",
    "card": "#ffffff",
    "rule": "#c9d2dd",
    "wire": "#74839a",
    "ink": "#1b2533",
    "muted": "#59677a",
    "accent": "#1668c7",
    "accent_wash": "#e7f1fd",
    "good": "#17784c",
    "good_wash": "#e4f6ec",
    "bad": "#c22e3a",
    "bad_wash": "#fdecee",
}
_DARK = {
    "paper": "#11151c",
    "frame": "#181e28",
    "card": "#212936",
    "rule": "#3d495b",
    "wire": "#8595ac",
    "ink": "#e7ecf3",
    "muted": "#a0aec1",
    "accent": "#6cb2ff",
    "accent_wash": "#152c47",
    "good": "#5fd29b",
    "good_wash": "#133225",
    "bad": "#ff8a92",
    "bad_wash": "#3d1b21",
}
# JupyterLab, VS Code and Colab have a theme of their own, which goes before the system's.
_LIGHT_PAGES = ":is([data-jp-theme-light=true],.vscode-light,html[theme=light])"
_DARK_PAGES = ":is([data-jp-theme-light=false],.vscode-dark,html[theme=dark])"

NO_MATHS = "tex2jax_ignore mathjax_ignore"
"""The classes that keep MathJax, versions 2 and 3, from typesetting what stands between dollar signs."""


def style(root: str, shapes: str, colours: str, *, in_page: bool) -> str:
    """A style element. In the rules, `&` stands for the selector `root`, and `$name` for a colour."""

    def coloured(palette: dict[str, str], scope: str) -> str:
        return Template(colours).substitute(palette).replace("&", scope)

    rules = shapes.replace("&", root) + coloured(_LIGHT, root)
    rules += f"@media (prefers-color-scheme:dark){{{coloured(_DARK, root)}}}"
    if in_page:
        rules += coloured(_LIGHT, f"{_LIGHT_PAGES} {root}") + coloured(_DARK, f"{_DARK_PAGES} {root}")
    return "<style>" + rules.replace("\n", "") + "</style>"
