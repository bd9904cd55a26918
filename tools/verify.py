"""The same as `formulasheet verify` on this checkout. Sets up .venv first if dependencies are missing."""

import sys

if __name__ == "__main__":
    try:
        import bootstrap

        bootstrap.run("formulasheet", ["verify", "--root", str(bootstrap.CHECKOUT), *sys.argv[1:]])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
