"""The files in a record's `media/` folder, and how a stored run keeps them through an update."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from sitegen.decode.placeholders import fill
from sitegen.media_names import FILE_NAME, FOLDER, content_name, named_files
from sitegen.model import Album, MediaItem, Problem, Run


def encode_media(run: Run) -> dict[str, bytes]:
    """Gives the run's media files by their paths in its record."""
    return {f"{FOLDER}/{name}": run.media_files[name] for name in named_files(run)}


def decode_media(files: dict[str, bytes]) -> dict[str, bytes]:
    """Gives the media among a record's files, by name."""
    start = f"{FOLDER}/"
    return {path.removeprefix(start): files[path] for path in files if path.startswith(start)}


def is_media_file(path: str) -> bool:
    """Tells whether a path, with forward slashes, is that of a record's media file."""
    folder, _, name = path.rpartition("/")
    return folder.rpartition("/")[2] == FOLDER and bool(FILE_NAME.fullmatch(name))


def load_media(run: Run, folder: Path) -> Run:
    """Adds the files that the record in `folder` names. A lost one costs only its own item."""
    names = named_files(run)
    files = {name: content for name in names if (content := _intact(folder / FOLDER, name))}
    if len(files) == len(names):
        return replace(run, media_files=files)
    lost = [name for name in names if name not in files]
    others = f", as are {len(lost) - 1:,} more" if len(lost) > 1 else ""
    message = f"It is missing or damaged{others}. Restore it from git or another copy."
    albums = [
        replace(
            album,
            items=[
                replace(item, thumbnail=item.thumbnail if item.thumbnail in files else "")
                for item in album.items
                if item.file in files
            ],
        )
        for album in run.albums
    ]
    return replace(
        run,
        albums=[album for album in albums if album.items or album.left_out],
        attachments=[one for one in run.attachments if one.file in files],
        media_files=files,
        problems=[*run.problems, Problem(f"{FOLDER}/{lost[0]}", message)],
    )


def holds_media(folder: Path, run: Run) -> bool:
    """Tells whether the record in `folder` has all of the run's media files, undamaged."""
    return all(_intact(folder / FOLDER, name) for name in named_files(run))


def _intact(folder: Path, name: str) -> bytes | None:
    if FILE_NAME.fullmatch(name):
        with suppress(OSError):
            fill(folder / name)
            content = (folder / name).read_bytes()
            return content if content_name(content, name.partition(".")[2]) == name else None
    return None


def move_media(staged: Path, home: Path) -> list[str]:
    """Moves a staged record's media into its home, and lists them. Do this before run.json."""
    names = [file.name for file in (staged / FOLDER).glob("*")]
    if names:
        (home / FOLDER).mkdir(exist_ok=True)
    for name in names:
        (staged / FOLDER / name).replace(home / FOLDER / name)
    return names


def delete_media(home: Path, keep: list[str]) -> None:
    """Deletes a record's other media files. Do this once its run.json no longer names them."""
    kept = set(keep)
    for file in list((home / FOLDER).glob("*")):
        if file.name not in kept and FILE_NAME.fullmatch(file.name) and file.is_file():
            file.unlink()
    with suppress(OSError):  # it still holds something
        (home / FOLDER).rmdir()


def with_stored_media(stored: Run, new: Run, merged: Run) -> Run:
    """Gives `merged` the new media, and the stored ones that the new reading did not come across.

    What it saw again and left out for the budget goes, so a growing run stays within the budget.
    """
    files = stored.media_files | new.media_files
    albums = {(album.kind, album.name, album.unit): album for album in stored.albums}
    for album in new.albums:
        key = album.kind, album.name, album.unit
        albums[key] = _merged(albums[key], album, files) if key in albums else album
    links = {one.link for one in new.attachments}
    attachments = new.attachments + [
        one for one in stored.attachments if one.link not in links and one.link in merged.notes
    ]
    withheld = dict(new.media_withheld)
    for album in albums.values():
        if album.kind in withheld:
            withheld[album.kind] -= len(album.items) + album.left_out
    return replace(
        merged,
        albums=list(albums.values()),
        attachments=attachments,
        media_files=files,
        media_withheld={kind: count for kind, count in withheld.items() if count > 0},
    )


def _merged(stored: Album, new: Album, files: dict[str, bytes]) -> Album:
    if new.kind == "histogram":
        return replace(new, items=[_joined_histogram(stored.items[0], new.items[0], files)])
    seen = {_place(item) for item in new.items} | set(new.steps_left_out)
    kept = [item for item in stored.items if _place(item) not in seen]
    gone = [step for step in stored.steps_left_out if step not in seen]
    return replace(
        new,
        items=sorted(kept + new.items, key=lambda item: item.step or 0),
        left_out=new.left_out + len(gone),
        budget=new.budget or stored.budget,
        steps_left_out=sorted(gone + new.steps_left_out),
    )


def _place(item: MediaItem) -> int | str:
    return item.caption if item.step is None else item.step


def _joined_histogram(stored: MediaItem, new: MediaItem, files: dict[str, bytes]) -> MediaItem:
    """The stored steps that lie outside the new ones came from logs that are gone."""
    before, now = (msgspec.json.decode(files[item.file]) for item in (stored, new))
    first, last = now["rows"][0][0], now["rows"][-1][0]
    outside = [row for row in before["rows"] if not first <= row[0] <= last]
    if not outside:
        return new
    rows = sorted(outside + now["rows"])
    content = msgspec.json.encode(now | {"rows": rows})
    files[name := content_name(content, "json")] = content
    return replace(new, file=name, rows=len(rows))
