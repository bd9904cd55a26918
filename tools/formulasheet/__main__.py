"""Where the command starts. `python -m formulasheet` is the same as `formulasheet`."""

import gc
import os
import signal


def start() -> int:
    """Run the command. Before and after its work there is nothing to clean up, so Ctrl-C ends it at once."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)
    from formulasheet.cli import main

    status = main()
    gc.freeze()  # Python would otherwise look through every object for garbage as it exits.
    return status


def _leave(*_: object) -> None:
    # An exception would not do: in the middle of an import, libraries swallow it or turn it into another.
    os.write(2, b"Interrupted.\n")
    os._exit(130)


if __name__ == "__main__":
    raise SystemExit(start())
