"""Puts claims into the program's text, has Dafny verify them, and reads its answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from dfyaudit.confirm.claims import Claim
from dfyaudit.verifier import Place, Verification

Verify = Callable[[dict[str, str], tuple[str, ...], tuple[str, ...]], Verification]
"""Takes the texts, the roots and the names to verify, as in a `verifier.Request`."""


class Hearing(Struct, frozen=True):
    texts: dict[str, str]
    """The program that Dafny read, by path."""
    verification: Verification
    verdicts: dict[Claim, bool | None]


def hear(claims: Sequence[Claim], texts: Mapping[str, str], verify: Verify) -> Hearing:
    """One run of Dafny; a second only if it cannot resolve some claim, which would otherwise silence the others."""
    program, places = _with_claims(texts, claims)
    names = {name: claim.path for claim in claims for check in claim.checks for name in (*check.proofs, check.control)}
    names |= {name: path for claim in claims for name, path in claim.obligations.items()}
    verification = verify(program, tuple(sorted(set(names.values()))), tuple(sorted(names)))
    if verification.status == "rejected":
        errors = [message.place for message in verification.messages if message.severity == "error"]
        sound = [claim for claim in claims if not any(map(places[claim].contains, errors))]
        if 0 < len(sound) < len(claims):
            return hear(sound, texts, verify)
    return Hearing(program, verification, {claim: _verdict(claim, verification) for claim in claims})


def _with_claims(texts: Mapping[str, str], claims: Sequence[Claim]) -> tuple[dict[str, str], dict[Claim, Place]]:
    program, places = dict(texts), {}
    for path, text in texts.items():
        pieces, done, length = [], 0, 0
        for claim in sorted((claim for claim in claims if claim.path == path), key=lambda claim: claim.offset):
            pieces += [text[done : claim.offset], added := f"\n\n{claim.text}\n"]
            places[claim] = Place(path, claim.offset + length, claim.offset + length + len(added))
            done, length = claim.offset, length + len(added)
        program[path] = "".join([*pieces, text[done:]])
    return program, places


def _verdict(claim: Claim, verification: Verification) -> bool | None:
    def is_proved(name: str) -> bool:
        return verification.outcome(name) == "correct"

    if not all(map(is_proved, claim.obligations)):
        return None
    if all(all(map(is_proved, check.proofs)) and not is_proved(check.control) for check in claim.checks):
        return True
    refuted = (check.refutes and is_proved(check.control) and not is_proved(check.proofs[0]) for check in claim.checks)
    return False if any(refuted) else None
