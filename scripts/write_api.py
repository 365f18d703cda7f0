"""Write docs/api.md from the docstrings of the public names and of the objects that they return."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from textwrap import dedent
from typing import Any

import regbook as rb

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"

INTRODUCTION = """\
# API

Every public name, after `import regbook as rb`. Section numbers are the book's. The examples also
use `numpy` as `np` and `pandas` as `pd`. [From R to Python](r-to-python.md) finds a function by its
R name, and describes formulas. In a notebook, `rb.lm?` shows the same text as this page, which
`python scripts/write_api.py` writes from the docstrings.
"""

TOPICS = {
    "Data and checks": "load require datasets check check_answer own_rows hand_in RRandom",
    "Regression": "lm glm nls quantile_regression mixed two_stage",
    "Inference": "coefficients anova robust robust_cov linear_combination simultaneous_intervals"
    " joint_multiplier average_prediction",
    "Nearest neighbours": "knn choose_k typical_rows",
    "Classification": "one_vs_all all_vs_all lda multinomial confusion roc",
    "Validation and diagnostics": "split holdout cross_validate compare importance"
    " partial_residuals divergences influence vif",
    "Shrinkage and selection": "ridge_trace lasso_path elastic_net step_aic pca",
    "Trees, boosting and networks": "tree choose_cp ctree boost network",
    "scikit-learn": "fit",
    "Big data": "big_lm chunk_average",
}
# What the package's own modules ask of a result. docs/contributing.md describes them.
FOR_CONTRIBUTORS = """as_points averages can_predict can_reproduce cov_root deviance_residuals
estimates gaps input_variables is_exact mean_and_band mean_response mean_slope misfit misfit_with
model_cov model_df n_parameters n_variances random_effects_beyond ranking_scores ratio_name
estimator recording require_estimates search split_strengths trial_refit with_errors working"""
SUBPACKAGES = {"Plots": "plot", "Explorers": "explore", "Simulations": "simulate"}


def page() -> str:
    groups = public_names()
    objects = {name: find(name) for names in groups.values() for name in names}
    classes = result_classes(list(objects.values()))
    parts = [INTRODUCTION, contents(groups)]
    for topic, names in groups.items():
        parts += [f"## {topic}\n", *(entry(name, objects[name]) for name in names)]
    parts += ["## Result objects\n", *(class_entry(cls) for cls in classes)]
    return "\n".join(parts)


def public_names() -> dict[str, list[str]]:
    """Return the names by topic. One that `TOPICS` does not list goes under "Other"."""
    groups = {topic: names.split() for topic, names in TOPICS.items()}
    listed = {name for names in groups.values() for name in names} | {*SUBPACKAGES.values()}
    groups["Other"] = sorted(set(rb.__all__) - listed)
    for topic, package in SUBPACKAGES.items():
        groups[topic] = [f"{package}.{name}" for name in getattr(rb, package).__all__]
    return {topic: names for topic, names in groups.items() if names}


def find(name: str) -> Any:
    package, _, last = name.rpartition(".")
    return getattr(getattr(rb, package) if package else rb, last)


def contents(groups: dict[str, list[str]]) -> str:
    rows = [
        f"| {link(topic)} | {', '.join(link(f'rb.{name}', f'`{name}`') for name in names)} |"
        for topic, names in groups.items()
    ]
    last = f"| {link('Result objects')} | The attributes and methods of what these return |"
    return "\n".join(["| Topic | Names |", "| --- | --- |", *rows, last, ""])


def link(heading: str, text: str = "") -> str:
    anchor = re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))
    return f"[{text or heading}](#{anchor})"


def entry(name: str, thing: Any) -> str:
    """Describe a public function or class."""
    parts = [f"### rb.{name}\n", f"`rb.{name}{signature(thing)}`\n", docstring(thing, f"rb.{name}")]
    if inspect.isclass(thing):
        parts.append(members(thing))
    elif results := returned_by(thing):
        parts.append(f"Returns {' or '.join(link(cls.__name__) for cls in results)}.\n")
    return "\n".join(parts)


def class_entry(cls: type) -> str:
    parts = [f"### {cls.__name__}\n", docstring(cls), members(cls)]
    if bases := [link(base.__name__) for base in cls.__mro__[1:] if is_ours(base)]:
        parts.append(f"It also has the members of {', '.join(bases)}.\n")
    return "\n".join(filter(None, parts))


def members(cls: type) -> str:
    """List the attributes that a class sets, then its properties and methods."""
    described = own_members(cls)
    names = [f"`{name}`" for name in attributes(cls) if name not in described]
    lines = [f"- Attributes: {', '.join(names)}."] if names else []
    for name, function in described.items():
        is_method = not isinstance(vars(cls)[name], property | cached_property)
        words = prose(" ".join((inspect.getdoc(function) or "").split(">>>")[0].split()))
        words += "".join(f" See {link(r.__name__)}." for r in returned_by(function) if r is not cls)
        lines.append(f"- `{name}{signature(function) * is_method}`: {words}".rstrip(": "))
    return "".join(f"{line}\n" for line in lines)


def own_members(cls: type) -> dict[str, Any]:
    """Return the function behind each public property and method."""
    found = {
        name: getattr(member, "fget", getattr(member, "func", member))
        for name, member in vars(cls).items()
    }
    return {name: f for name, f in found.items() if is_for_readers(name) and inspect.isfunction(f)}


def attributes(cls: type) -> list[str]:
    """Return the public fields of a class, and what its methods assign to `self`."""
    assigned = [
        node.attr
        for node in ast.walk(ast.parse(inspect.getsource(cls)))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", None) == "self"
    ]
    names = dict.fromkeys([*inspect.get_annotations(cls), *assigned])
    return [name for name in names if is_for_readers(name)]


def is_for_readers(name: str) -> bool:
    return name[0] != "_" and name not in FOR_CONTRIBUTORS.split()


def is_ours(thing: Any) -> bool:
    return inspect.isclass(thing) and thing.__module__.startswith("regbook.")


def returned_by(function: Any) -> list[type]:
    """Return the classes of ours that a return annotation names, less the formula's own parts."""
    function = inspect.unwrap(function)
    names = re.findall(r"\w+", str(inspect.get_annotations(function).get("return")))
    classes = filter(is_ours, map(function.__globals__.get, names))
    return [cls for cls in classes if not cls.__module__.startswith("regbook.formula")]


def result_classes(public: list[Any]) -> list[type]:
    """Return what the public functions return, what those return in turn, and their bases."""
    found = [cls for thing in public if not inspect.isclass(thing) for cls in returned_by(thing)]
    for cls in found:
        related = [r for function in own_members(cls).values() for r in returned_by(function)]
        found += [new for new in [*related, *filter(is_ours, cls.__mro__)] if new not in found]
    return sorted(set(found), key=lambda cls: (cls.__name__, cls.__module__))


def signature(function: Any) -> str:
    """Return the parameters without annotations, whose text varies with the libraries' versions."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    text = str(inspect.Signature(bare)).replace(repr(2 / 3), "2/3")
    return re.sub(r"<function (\w+) at \w+>", r"\1", text).replace("'", '"')


def docstring(thing: Any, name: str = "") -> str:
    text = ast.get_docstring(ast.parse(inspect.getsource(thing)).body[0]) or ""
    return "\n".join(paragraphs(text, thing, name)) if text else ""


def paragraphs(text: str, thing: Any, name: str) -> Iterator[str]:
    """Turn a docstring into Markdown. Its examples call the module's names as a reader would."""
    siblings = "|".join(getattr(sys.modules[thing.__module__], "__all__", [thing.__name__]))
    prefix = name.removesuffix(thing.__name__)
    for paragraph in text.split("\n\n"):
        if paragraph.startswith(">>>"):
            example = re.sub(rf"(?<![\w.])(?=({siblings})\()", prefix, paragraph)
            yield f"```pycon\n{example}\n```\n"
        elif paragraph.startswith("    "):
            yield f"```text\n{dedent(paragraph)}\n```\n"
        else:
            yield f"{prose(paragraph)}\n"


def prose(text: str) -> str:
    """Escape what Markdown would take as markup, outside backticks."""
    return re.sub(r"(`[^`]*`)|([*_$<\[])", lambda match: match[1] or f"\\{match[2]}", text)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
