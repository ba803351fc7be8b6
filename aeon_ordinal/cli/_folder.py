"""A model's folder, whose files are written whole and replace none of the user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aeon_ordinal.benchmarking._files import digest

MODEL, REPORT, PREDICTIONS = FILES = "model.joblib", "report.html", "validation.csv"
_DIGESTS = ".aeon-ordinal-fit"  # of every file that fit has written there


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, or has a user's file in the way."""
    with _scratch(next(f for f in (folder, *folder.parents) if f.exists())):
        pass
    record = folder / _DIGESTS
    ours = record.read_text().split() if record.exists() else []
    for file in (folder / name for name in FILES):
        if file.exists() and not (file.is_file() and digest(file) in ours):
            raise FileExistsError(
                f"{file} is in the way, and is not as fit wrote it. Move it, or name "
                "another folder with -o."
            )


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Give a place to write the files, and move them in only when all are whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with _scratch(folder) as scratch:
        yield Path(scratch)
        check_folder(folder)
        with (folder / _DIGESTS).open("a") as record:
            record.writelines(f"{digest(Path(scratch, name))}\n" for name in FILES)
        for name in FILES:
            Path(scratch, name).replace(folder / name)


def _scratch(folder: Path) -> TemporaryDirectory:
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder with -o.")
    return TemporaryDirectory(prefix=".writing-", dir=folder)
