"""The user's files: reading them, joining them into programs, their settings, and the cache. It never runs Dafny.

Paths are absolute and normalised (see `absolute`); a `Source.path` is such a path as a string. `loading` is not
imported here: it brings in the parser, which a cached report does not need and which Dafny should not wait for.
"""

from dfyaudit.workspace.arguments import expand_paths
from dfyaudit.workspace.cache import Cache, cache_folder
from dfyaudit.workspace.files import UnreadableFile, absolute, read_text
from dfyaudit.workspace.project import Project, find_project, library_files
from dfyaudit.workspace.settings import Level, Settings, find_settings
from dfyaudit.workspace.toml import SettingsError

__all__ = [
    "Cache",
    "Level",
    "Project",
    "Settings",
    "SettingsError",
    "UnreadableFile",
    "absolute",
    "cache_folder",
    "expand_paths",
    "find_project",
    "find_settings",
    "library_files",
    "read_text",
]
