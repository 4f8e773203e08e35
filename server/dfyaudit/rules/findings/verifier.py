"""An error or warning from Dafny itself.

The message, its level and its related locations are Dafny's. In an editor its source is `dafny`, and the setting
`showVerifierDiagnostics` hides it for people who also run the official extension.

"Could not be proved" does not say whether the code is wrong or the proof is missing a step. When the code is wrong on a
small input, a `failing-input` stands beside it.
"""

SEVERITY = "error"
