"""The editor's settings. Unlike a project's, they may name a program."""

from __future__ import annotations

import msgspec


class Settings(msgspec.Struct, frozen=True, rename="camel"):
    dafny: str | None = None
    verify: bool = True
    show_verifier_diagnostics: bool = True
    code_lens: bool = True


def read_settings(sent: object) -> Settings | None:
    """From `initializationOptions` or a configuration change, with or without the `dfyaudit` section around them.

    None when none of ours was sent. Raises `msgspec.ValidationError`.
    """
    if isinstance(sent, dict):
        sent = sent.get("dfyaudit", {key: sent[key] for key in sent.keys() & Settings.__struct_encode_fields__})
    # Lua cannot tell an empty table from an empty list.
    return msgspec.convert(sent, Settings) if sent else None
