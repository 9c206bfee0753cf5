"""Where the command starts."""

import signal
import sys

from fliperclass.interrupts import INTERRUPTED, handle_interrupts


def main() -> None:
    try:
        handle_interrupts()
        from fliperclass import cli

        cli.main(prog_name="fliperclass")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        for name in ("SIGINT", "SIGALRM"):  # all is done, and Python is only tidying up
            signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)


if __name__ == "__main__":
    main()
