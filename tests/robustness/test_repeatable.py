"""The same input gives the same report."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
HASHED = """
datatype Colour = Red | Green | Blue
method Pick(s: set<string>, m: map<Colour, char>) returns (w: string, left: multiset<Colour>)
  requires |s| > 1 && |m| > 1
  ensures w in s && forall c | c in left :: c in m
{
  w :| w in s;
  left := multiset(m.Keys);
}
"""


def test_neither_hash_order_nor_workers_change_it(tmp_path, check):
    (tmp_path / "hashed.dfy").write_text(HASHED)
    first = check(tmp_path, ".", EXAMPLES, seed=1, jobs=1)
    assert any(finding.get("witness") for finding in first["hashed.dfy"]["findings"])
    assert check(tmp_path, ".", EXAMPLES, seed=2, jobs=2) == first
