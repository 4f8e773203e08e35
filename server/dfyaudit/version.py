"""The version of dfyaudit."""

__version__ = "0.1.0"
