"""Download one address with pooch, and put any failure into a few words."""

from pathlib import Path

import pooch
import requests

from regbook.datastore.catalogue import Source
from regbook.datastore.integrity import SourceError
from regbook.progress import progress

# Seconds to wait for a connection, and then for each further piece of the file.
TIMEOUT = (3, 6)


def download(source: Source, path: Path) -> None:
    """Save what `source` serves at `path`, unverified; raise SourceError if that fails."""
    # pooch skips a bar that is falsy, and tqdm's truth is that of its total, which pooch sets.
    with progress(label=f"Downloading {source.file}", total=1, unit="B", unit_scale=True) as bar:
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**14, timeout=TIMEOUT)
        try:
            downloader(source.url, path, None)
        except requests.HTTPError as error:
            raise SourceError(f"HTTP {error.response.status_code}") from error
        except requests.exceptions.SSLError as error:
            raise SourceError("no secure connection") from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise SourceError("the connection was cut") from error
        except requests.RequestException as error:
            raise SourceError("no answer") from error
        except OSError as error:
            raise SourceError(f"cannot save it: {error.strerror}") from error
