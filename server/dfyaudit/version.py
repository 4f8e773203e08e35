"""The version of dfyaudit."""

__version__ = "0.2.0"
