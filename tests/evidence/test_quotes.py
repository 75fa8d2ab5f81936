import pytest

from support import cli, expect, read, run_folder, run_here


def document(project, quote, encoding="utf-8"):
    address = f"{run_folder(project).parent.name}/tiny/horner_error"
    text = f"<!-- evidence: evidence -->\r\nCafé `<!--= a/b/c -->`: {quote}\r\n"
    data = text.replace("@", address).encode(encoding)
    (project / "post.md").write_bytes(data)
    return data


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_stale_number_fails_until_a_run_fills_it_in(project, encoding):
    before = document(project, "<!--= @ :.1e -->OLD<!--/-->, <!--= @ / @ -->1<!--/-->", encoding)
    expect(cli(project, "quotes"), 1, "post.md:2", "says OLD")
    expect(run_here(project), 0, "Updated 1 quoted")
    error = read(run_folder(project) / "summary.json")["figures"]["horner_error"]
    assert (project / "post.md").read_bytes() == before.replace(b"OLD", f"{error:.1e}".encode())
    expect(cli(project, "quotes"), 0)


def test_a_timing_can_be_quoted(project):
    target = run_folder(project).parent.name
    document(project, f"<!--= {target}/tiny/timings/polynomial/speed/variants/1/name --><!--/-->")
    expect(cli(project, "quotes", "--write"), 0)
    assert "-->horner<!--/-->" in (project / "post.md").read_text()


def test_a_run_into_other_evidence_leaves_the_document_alone(project):
    before = document(project, "<!--= @ -->OLD<!--/-->")
    expect(run_here(project, evidence="elsewhere"), 0)
    assert (project / "post.md").read_bytes() == before


@pytest.mark.parametrize(
    ("quote", "words"),
    [
        ("<!--= @s -->1<!--/-->", "Did you mean 'horner_error'"),
        ("<!--= @ -->1", "does not end with"),
        ("<!--= gone/tiny/horner_error -->1<!--/-->", "no passing run on gone"),
    ],
)
def test_a_quote_without_a_figure_fails(project, quote, words):
    document(project, quote)
    expect(cli(project, "quotes"), 1, words)


def test_quotes_that_name_no_evidence_are_not_passed_over(project):
    document(project, "<!--= @ / @ -->1<!--/-->")
    (project / "other.md").write_text("````\n```\n````\nIt is <!--= a/b/c -->42<!--/-->.\n```\n```")
    expect(cli(project, "quotes"), 2, "other.md needs a line such as")
