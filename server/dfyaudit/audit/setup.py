"""What governs the audit of one file. Finding it out parses no Dafny."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from dfyaudit.audit.options import Options, UsageError
from dfyaudit.workspace import Project, Settings, SettingsError, absolute, find_project, find_settings
from dfyaudit.workspace.settings import SETTINGS_FILE


class Setup(Struct, frozen=True, kw_only=True):
    shown: str
    """The path as the user spelt it."""
    path: Path
    settings: Settings = Settings()
    project: Project | None = None
    in_workspace: bool = False
    """The settings and the project around the file apply to it: it is saved, and is no submission."""
    spec: tuple[Path, ...] = ()
    """The places where its spec file may be, best first. Empty unless it is a submission."""
    tests: tuple[Path, ...] = ()
    """Likewise for hidden tests."""

    @property
    def flags(self) -> tuple[str, ...]:
        return self.project.options if self.project else ()

    @property
    def watched(self) -> list[Path]:
        settings_files = [folder / SETTINGS_FILE for folder in self.path.parents] if self.in_workspace else []
        return [*self.spec, *self.tests, *settings_files]


def setup_for(path: str | Path, options: Options, *, saved: bool = True) -> Setup:
    """Raises UsageError. A submission takes its settings and its Dafny options from around the spec file."""
    file = absolute(path)
    spec = _counterparts(file, options.spec)
    home = first_present(spec) if spec else file if saved else None
    try:
        settings = _settings(home) if home else Settings()
        project = find_project(home) if home else None
    except SettingsError as error:
        raise UsageError(str(error)) from error
    return Setup(
        shown=str(path),
        path=file,
        settings=settings,
        project=project,
        in_workspace=saved and not spec,
        spec=spec,
        tests=_counterparts(file, options.examples),
    )


def first_present(places: tuple[Path, ...]) -> Path | None:
    return next((place for place in places if place.is_file()), None)


def _counterparts(file: Path, option: str | Path | None) -> tuple[Path, ...]:
    """For `answers/sorting/merge.dfy`, `tasks/sorting/merge.dfy` is a better match than `tasks/merge.dfy`."""
    if option is None:
        return ()
    given = absolute(option)
    if not given.exists():
        raise UsageError(f"{option} does not exist")
    if not given.is_dir():
        return (given,)
    return tuple(given.joinpath(*file.parts[start:]) for start in range(1, len(file.parts)))


def _settings(file: Path) -> Settings:
    settings = find_settings(file)
    if not settings.rules:
        return settings
    from dfyaudit.rules import catalog

    return find_settings(file, catalog())
