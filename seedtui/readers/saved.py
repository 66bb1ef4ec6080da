"""The saved reading: options in a TOML file beside the results, which later commands use."""

import os
from dataclasses import replace
from pathlib import Path

from seedtui.errors import SeedtuiError
from seedtui.readers.blobs import decoded, read_bytes
from seedtui.readers.options import ReadOptions, flag

NAME = "seedtui.toml"
_LARGEST = 2**20
_HEADING = "# How seedtui reads these results. Options on the command line win over these.\n"


def file_for(results: Path) -> Path:
    return results / NAME if results.is_dir() else results.with_name(f"{results.name}.{NAME}")


def read(file: Path) -> ReadOptions:
    import tomllib

    try:
        said = tomllib.loads(decoded(read_bytes(file, "it", _LARGEST), "it")[0])
        options = ReadOptions().updated(**{key.replace("-", "_"): it for key, it in said.items()})
    except (tomllib.TOMLDecodeError, RecursionError, SeedtuiError) as error:
        raise SeedtuiError(
            f"The saved reading {file} is damaged: {str(error).rstrip('.')}. Mend or delete it."
        ) from None
    return replace(options, normalise=options.normalise and str(file.parent / options.normalise))


def write(file: Path, options: ReadOptions) -> None:
    import tomli_w

    scales = options.normalise and os.path.relpath(options.normalise, file.parent)
    options = replace(options, normalise=scales)
    said = {flag(name).removeprefix("--"): getattr(options, name) for name in options.given()}
    try:
        file.write_bytes((_HEADING + tomli_w.dumps(said)).encode())
    except OSError as error:
        raise SeedtuiError(
            f"Cannot write {file}: {error.strerror}. Give the options each time instead."
        ) from None
