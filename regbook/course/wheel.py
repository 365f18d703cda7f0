"""This copy of regbook as a wheel, so that a site's visitors can install just what made it."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from regbook.paths import SHIPPED

PACKAGE = Path(__file__).resolve().parents[1]
CARRIED = ("CHANGELOG.md", "LICENSE", "README.md", "data", "docs", "notebooks")
_SERVER_SETTINGS = "etc/jupyter/jupyter_server_config.d/regbook.json"
_WHEEL = "Wheel-Version: 1.0\nGenerator: regbook\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path, solutions: set[str]) -> Path:
    """Write it in a folder, with only the solutions whose file names are given."""
    stem = f"regbook-{distribution('regbook').version}"
    path, record = folder / f"{stem}-py3-none-any.whl", []
    with ZipFile(path, "w") as wheel:
        for name, content in _members(stem):
            if (
                not (found := re.search(r"/notebooks/(?:solutions|homework)/(.*)", name))
                or found[1] in solutions
            ):
                wheel.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
                digest = urlsafe_b64encode(sha256(content).digest()).decode().rstrip("=")
                record.append(f"{name},sha256={digest},{len(content)}\n")
        name = f"{stem}.dist-info/RECORD"
        wheel.writestr(ZipInfo(name), "".join([*record, f"{name},,\n"]))
    return path


def _members(stem: str) -> Iterator[tuple[str, bytes]]:
    for path in _files(PACKAGE):
        if (inner := path.relative_to(PACKAGE)).parts[0] != "shipped":
            yield f"regbook/{inner.as_posix()}", path.read_bytes()
    for path in (path for name in CARRIED for path in _files(SHIPPED / name)):
        yield f"regbook/shipped/{path.relative_to(SHIPPED).as_posix()}", path.read_bytes()
    settings = PACKAGE / "course" / "jupyter_server.json"
    yield f"{stem}.data/data/{_SERVER_SETTINGS}", settings.read_bytes()
    for name in ("METADATA", "entry_points.txt"):
        yield f"{stem}.dist-info/{name}", str(distribution("regbook").read_text(name)).encode()
    yield f"{stem}.dist-info/WHEEL", _WHEEL.encode()


def _files(top: Path) -> list[Path]:
    """List the files, but not caches or checkpoints."""
    found = sorted(path for path in [top, *top.rglob("*")] if path.is_file())
    hidden = (".", "__pycache__")
    return [p for p in found if not any(n.startswith(hidden) for n in p.relative_to(top).parts)]
