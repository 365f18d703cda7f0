"""Download one address with pooch, and put any failure into a few words."""

from contextlib import closing
from pathlib import Path

import pooch
import requests
from tqdm import tqdm

from regbook.datastore.catalogue import Source
from regbook.datastore.integrity import MAX_BYTES, SourceError
from regbook.progress import progress

# Seconds to wait for a connection, and then for each further piece of the file.
TIMEOUT = (3, 6)


class _Meter:
    """What pooch reports to: it draws the progress bar, and stops an endless download.

    pooch sets `total` when the server answers, and a notebook's bar needs its total at birth.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.total = 0
        self.bar: tqdm | None = None

    def update(self, _: int) -> None:
        # pooch passes the size that it asked for, which may be far more than arrived.
        received = self.path.stat().st_size
        if received > MAX_BYTES:
            raise SourceError("far too large")
        if self.bar is None:
            label = f"Downloading {self.path.name}"
            self.bar = progress(label=label, total=self.total, unit="B", unit_scale=True)
        self.bar.update(received - self.bar.n)

    def reset(self) -> None:
        """pooch calls this to correct its own count, which is not used here."""

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def download(source: Source, path: Path) -> None:
    """Save what `source` serves at `path`, unverified; raise SourceError if that fails."""
    with closing(_Meter(path)) as meter:
        downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=2**14, timeout=TIMEOUT)
        try:
            downloader(source.url, path, None)
        except requests.HTTPError as error:
            assert error.response is not None
            raise SourceError(f"HTTP {error.response.status_code}") from error
        except requests.exceptions.SSLError as error:
            raise SourceError("no secure connection") from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise SourceError("the connection was cut") from error
        except requests.RequestException as error:
            raise SourceError("no answer") from error
        except OSError as error:
            raise SourceError(f"cannot save it: {error.strerror}") from error
