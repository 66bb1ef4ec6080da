"""The errors that a user is meant to read."""


class SeedtuiError(Exception):
    """Bad usage or input. The message names the cause and the fix."""


def missing_extra(purpose: str, package: str, extra: str) -> SeedtuiError:
    return SeedtuiError(
        f"{purpose} needs {package}, which comes with the extra '{extra}': pip install {package}"
    )
