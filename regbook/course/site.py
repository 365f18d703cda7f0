"""The web edition: the stored notebooks and the manual as a static site, built by Sphinx."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from regbook.course.recordings import screens_of
from regbook.course.site_pages import contents, write_pages
from regbook.paths import SHIPPED

HERE = Path(__file__).resolve().parent
RECORD = ".regbook-site"  # lists the files of the last build, which the next one may replace


def build_site(
    folder: Path,
    solutions: bool = False,
    project: Path = SHIPPED,
    *,
    added: Sequence[Path] = (),
    stills: bool = False,
) -> Path:
    """Build the site in `folder`, and return its front page.

    Pages show the notebooks' stored outputs. Unless `stills`, the notebooks are also run, to record
    their explorers. `folder` is new, empty or an earlier site, whose added files are kept.
    """
    _require_ours(folder)
    menus = contents(project, solutions, added)
    notebooks = [path for menu in menus.values() for path in menu.values() if path.suffix != ".md"]
    screens = {} if stills else screens_of(notebooks)
    for path, found in screens.items():
        if failures := [screen.failure for screen in found if screen.failure]:
            print(f"{path.name} has still pictures for {len(failures)} explorers. {failures[0]}")
    with TemporaryDirectory(prefix="regbook-site-") as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "html")
        write_pages(project, source, menus, screens)
        shutil.copyfile(HERE / "site_conf.py", source / "conf.py")
        options = ["--quiet", "--doctree-dir", str(Path(scratch, "doctrees"))]
        command = [sys.executable, "-P", "-m", "sphinx", *options, str(source), str(built)]
        if subprocess.run(command).returncode:
            raise OSError(f"Sphinx stopped with the error above. {folder} is unchanged.")
        _publish(built, folder)
    return (folder / "index.html").resolve()


def _require_ours(folder: Path) -> None:
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a new or empty folder for the site.")
    held = [path for path in folder.glob("*") if path.name != ".git"]
    if held and not (folder / RECORD).is_file():
        raise ValueError(
            f"{folder} holds files that `regbook site` did not make. Name a new or empty folder."
        )


def _publish(built: Path, folder: Path) -> None:
    """Replace the last build's files with the new ones, and touch no others."""
    record = folder / RECORD
    recorded = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    present, new = _files_in(folder), _files_in(built)
    if in_the_way := sorted((present - recorded) & new):
        raise ValueError(
            f"The site needs the name {folder / in_the_way[0]}, which a file of yours has. Move it."
        )
    for name in present & recorded:
        (folder / name).unlink()
    folder.mkdir(parents=True, exist_ok=True)
    record.write_text("\n".join(sorted(new)), encoding="utf-8")
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, folder / name)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
