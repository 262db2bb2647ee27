"""How the command tells of an error. This imports no library, so that it can also tell of a missing one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def errors_in_one_line() -> Iterator[None]:
    """Print one line and exit with status 2 on bad input, a file error or a missing library.

    Any other exception is a bug, and keeps its traceback.
    """
    try:
        yield
    except (ValueError, OSError, ModuleNotFoundError):
        from ..agents.storage.display import escaped
        from ..envs import InputError
        from ..envs.core.libraries import explaining_missing_libraries

        try:
            with explaining_missing_libraries():
                raise
        except (InputError, OSError) as error:
            print(f"error: {escaped(str(error))}", file=sys.stderr)
            sys.exit(2)
