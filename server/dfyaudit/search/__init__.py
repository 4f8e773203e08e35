"""Puts a contract to the test: legal inputs, runs of the body, other results, and whether those look intended.

Gives evidence, never findings: it knows nothing of rules or messages, and does no I/O.
"""
