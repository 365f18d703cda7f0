import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def conda_name(requirement):
    """conda-forge's dask includes its extras, and its plain matplotlib would bring Qt."""
    return re.sub(r"\[.*\]", "", requirement).replace("matplotlib", "matplotlib-base")


def test_the_conda_environment_lists_the_projects_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = re.findall(r"- (\S+>=\S+)", (ROOT / "environment.yml").read_text(encoding="utf-8"))
    everywhere = [requirement for requirement in project["dependencies"] if ";" not in requirement]
    assert sorted(listed) == sorted(map(conda_name, everywhere))


def test_the_conda_environment_names_one_python_since_binder_ignores_a_range():
    assert re.search(r"- python=3\.\d+\n", (ROOT / "environment.yml").read_text(encoding="utf-8"))
