"""`python -m notes2clusters`."""

from notes2clusters.cli import main

if __name__ == "__main__":
    main()
