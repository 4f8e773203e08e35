"""The submission changes the task that it was given.

With `--spec`, each signature, contract, attribute and definition of the spec file must be in the submission, with the
same meaning after names are resolved. A weaker `ensures`, a stronger `requires` or a redefined predicate would make
"verified" an answer to another question.

Layout, comments, method bodies, loop invariants and added helper lemmas are not modifications.

**Fix:** restore the declaration as the spec file has it.
"""

SEVERITY = "error"
