"""Fetch a pinned file. Only a whole file with the right checksum is kept."""

from pathlib import Path

import pooch

from fetaflow.errors import FetaflowError
from fetaflow.pipeline import cache


def run(url: str, sha256: str, path: str) -> cache.Result:
    pooch.get_logger().setLevel("WARNING")
    folder = cache.FOLDER / "downloads" / cache.key_of(sha256)
    instead = f"Or get the file yourself, and put it at {path}"
    try:
        file = pooch.retrieve(url, f"sha256:{sha256}", Path(path).name, folder)
    except OSError as error:
        raise FetaflowError(
            f"Could not download {url} ({type(error).__name__}). Try again. {instead}"
        ) from None
    except ValueError:
        raise FetaflowError(
            f"{url} sent a file whose checksum is not {sha256}, so it was not kept. Try again. {instead}"
        ) from None
    return cache.Result(str(folder / Path(file).name))
