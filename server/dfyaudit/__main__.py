"""`python -m dfyaudit`."""

from dfyaudit.cli import main

if __name__ == "__main__":
    main(prog_name="dfyaudit")
