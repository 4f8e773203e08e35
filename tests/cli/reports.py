"""Reports built by hand, so that formats are tested apart from the audit."""

from dfyaudit.audit import summarize
from dfyaudit.audit.layers import layer_of
from dfyaudit.report import DeclarationReport, FileReport, Finding, Located, Report, Tool

SOURCE = """\
method Double(x: int) returns (y: int)
  ensures true
{
  y := 2 * x;
}
"""


def finding(code="tautological-postcondition", severity="warning", **fields):
    place = {"line": 2, "column": 3, "end_line": 2, "end_column": 15}
    return Finding(
        code=code, severity=severity, **{"message": "It says nothing", "declaration": "Double"} | place | fields
    )


def declaration(verified="pass", bound="fail", captured="fail", *, name="Double", inline_binds=False, **fields):
    place = {"line": 1, "column": 8, "end_line": 1, "end_column": 14}
    return DeclarationReport(
        name=name,
        kind="method",
        layer=layer_of(verified, bound, captured, inline_binds=inline_binds),
        verified=verified,
        bound=bound,
        captured=captured,
        references_spec=bound == "pass",
        signature=Located(**place),
        **place | fields,
    )


def file(*parts, path="double.dfy", problem=None):
    return FileReport(
        path=path,
        parsed=True,
        problem=problem,
        declarations=tuple(part for part in parts if isinstance(part, DeclarationReport)),
        findings=tuple(part for part in parts if isinstance(part, Finding)),
    )


def report(*files):
    return Report(tool=Tool("0.1.0", "4.11.0"), files=files, summary=summarize(files))
