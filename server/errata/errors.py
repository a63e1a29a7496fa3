"""The one error type, which each front end turns into words."""


class ErrataError(Exception):
    """Something that the caller can put right. The message is one line, with the remedy."""


def explain(error: BaseException) -> str:
    """Say in one line what went wrong, also for errors that are not ours."""
    if isinstance(error, ErrataError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        text = f"{error.strerror}{place}. Check the path, its permissions and the free space, then try again."
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())


def missing_extra(extra: str) -> ErrataError:
    return ErrataError(
        f"This needs the `{extra}` extra. In your clone of Errata, run: uv tool install '.[{extra}]'"
    )
