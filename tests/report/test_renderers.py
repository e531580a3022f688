import csv
import io
import os
import re
import shutil
import subprocess
from html import unescape

import matplotlib
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from hbfs.report.document import Cell, Document, Figure, Passage, Section, Table
from hbfs.report.render.drawing import render_figure
from hbfs.report.render.html import render_html
from hbfs.report.render.markdown import render_markdown
from hbfs.report.render.spreadsheet import render_csv
from hbfs.report.render.terminal import render_text
from hbfs.report.render.write import write_report
from hbfs.report.sections.methods import references
from hbfs.report.study import study_document


def needs(*programs):
    absent = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(absent), reason=f"needs {absent}")


def alone(*blocks):
    return Document("Title", [Section("Section", blocks)])


def names_table(names):
    return Table("names", names[0], ["Name", *names], [[name] * (len(names) + 1) for name in names])


def large_table(rows=18):
    header = ["Dataset", *(f"Optimizer (variant={n})" for n in range(20))]
    body = [
        [f"set{r}", *(Cell(f"{r}.{c:02} ± 10.25", r + c / 100, c == 3) for c in range(20))]
        for r in range(rows)
    ]
    return Table("large", "Large", header, body, [["Mean"]], ["A note."])


@pytest.mark.parametrize("width", [60, 80, 120])
def test_terminal_fits_and_keeps_every_number_beside_its_row_name(width):
    lines = render_text(alone(large_table(), "word " * 99), width).splitlines()
    assert max(map(cell_len, lines)) <= width
    for r in range(18):
        row = " ".join(line for line in lines if line.startswith(f"set{r} "))
        expected = [f"{'*' * (c == 3)}{r}.{c:02} ± 10.25" for c in range(20)]
        assert re.findall(r"\S+ ± \S+", row) == expected


def test_terminal_shows_names_as_text(awkward_names):
    rows = [[name, Cell("1", 1)] for name in [*awkward_names, "\x1b[2J\nx"]]
    text = render_text(alone(Table("t", "T", ["Name", "N"], rows)))
    assert all(name in text for name in [*awkward_names, "\\x1b[2J x"])
    assert len({cell_len(line) for line in text.splitlines()[-len(rows) :]}) == 1


def test_markdown_shows_names_as_text(awkward_names):
    paragraphs = [*awkward_names, "- a", "1. a", "# a", "[a](b)", "~~a~~", "&amp;", "    a"]
    source = render_markdown(alone(names_table(awkward_names), *paragraphs))
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    cells = [unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)]
    assert cells == [name for name in awkward_names for _ in range(len(awkward_names) + 1)]
    found = [unescape(text) for text in re.findall(r"<p>([^<]*)</p>", page)]
    assert found == [text.strip() for text in paragraphs]


def test_csv_holds_numbers_and_no_formula():
    rows = [
        ["=1+1", Cell("-1.23 ± 0.50 +", -1.23456, details={"sd": 0.5, "mark": "+"}), "12/2/2"],
        ["@é", Cell("0.30", 0.1 + 0.2), "-2+3"],
        ["\t+a", Cell("–"), Cell("1 of 3", 1)],
    ]
    content = render_csv(Table("t", "T", ["Name", "=A", "B"], rows))
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [
        ["Name", "'=A", "'=A sd", "'=A mark", "B"],
        ["'=1+1", "-1.23456", "0.5", "better", "'12/2/2"],
        ["'@é", "0.3", "", "", "'-2+3"],
        ["' +a", "", "", "", "1 of 3"],
    ]


def compile_latex(folder, name):
    """The PDF's text, once it is known to fit its pages."""
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", name]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout
    assert not re.search("Overfull|too large", result.stdout), result.stdout
    command = ["pdftotext", "-layout", f"{name}.pdf", "-"]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.decode()


@needs("pdflatex", "pdftotext")
def test_latex_fits_and_shows_names_as_text(tmp_path, awkward_names):
    listing = Table("names", "Table 3. N_1", ["(a)"], [[name] for name in awkward_names])
    prose = Table("prose", "P", ["a", "b"], [["x" * 300, "long words " * 40]] * 12)
    blocks = listing, prose, large_table(70), *awkward_names
    write_report(alone(*blocks), tmp_path, "latex")
    text = compile_latex(tmp_path, "report")
    assert len(re.findall(r"±\s*10\.25", text)) == 70 * 20
    assert all(f"{r}.{c:02}" in text for r in range(70) for c in range(20))
    squeezed = re.sub(r"\s", "", text)
    for name in [*awkward_names[:6], "αβ", "([U+6570][U+636E])--x"]:
        assert squeezed.count(name.replace(" ", "")) == 2, name
    assert r"\caption{N\_1}" in (tmp_path / "tables/names.tex").read_text(encoding="utf-8")


@needs("pdflatex", "pdftotext", "pdftohtml")
@pytest.mark.parametrize("options", ["twocolumn", "onecolumn", "12pt"])
def test_tables_stay_legible_in_a_paper(tmp_path, options):
    narrow = Table("narrow", "N", ["Name", "Rank"], [["a", Cell("1.50", 1.5)]])
    write_report(alone(large_table(30), narrow), tmp_path, "latex")
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
        r"\begin{document}\input{tables/narrow}\input{tables/large}\end{document}"
    )
    assert len(re.findall(r"±\s*10\.25", compile_latex(tmp_path, "paper"))) == 30 * 20
    command = ["pdftohtml", "-xml", "-stdout", "-i", "-zoom", "3", "paper.pdf"]
    page = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.decode()
    assert min(map(int, re.findall(r'<fontspec id="\d+" size="(\d+)"', page))) >= 3 * 7
    assert "table*" not in (tmp_path / "tables/narrow.tex").read_text()


@needs("pdflatex", "bibtex", "pdftotext")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_citations_resolve_and_names_are_not_taken_for_them(tmp_path, columns):
    methods = Passage("methods", ["By Holm's procedure [holm1979], on set [mine] 100%."])
    sections = [Section("A", [methods, large_table()]), Section("B", ["Last."], appendix=True)]
    write_report(Document("T", sections, references("[holm1979]")), tmp_path, "latex")
    assert r"procedure~\cite{holm1979}" in (tmp_path / "methods.tex").read_text()
    source = tmp_path / "report.tex"
    source.write_text(source.read_text().replace("[a4paper]", f"[a4paper,{columns}]", 1))
    compile_latex(tmp_path, "report")
    subprocess.run(["bibtex", "report"], cwd=tmp_path, capture_output=True, check=True)
    compile_latex(tmp_path, "report")
    text = " ".join(compile_latex(tmp_path, "report").split())
    assert "procedure [1], on set [mine] 100%." in text
    assert "[1] S. Holm. A simple sequentially rejective" in text


@needs("pdflatex", "pdftotext")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_no_heading_stays_behind_when_its_tables_float_away(tmp_path, columns):
    sections = [Section("Worded", ["Text."]), Section("Bare", [large_table(3)])]
    write_report(Document("T", sections), tmp_path, "latex")
    source = tmp_path / "report.tex"
    source.write_text(source.read_text().replace("[a4paper]", f"[a4paper,{columns}]", 1))
    text = compile_latex(tmp_path, "report")
    assert "Worded" in text and ("Bare" in text) == (columns == "onecolumn")


def test_figures_are_the_same_bytes_whatever_the_style_and_the_other_formats(
    invent_runs, as_study, awkward_names
):
    document = study_document(as_study(invent_runs(awkward_names, ["$\\frac$", "_d"], 2)))
    figures = list(document.find(Figure))
    assert len(figures) == 5
    for figure in figures:
        both = render_figure(figure, ["pdf", "png"])
        assert both["pdf"].startswith(b"%PDF") and both["png"].startswith(b"\x89PNG")
        with matplotlib.rc_context({"lines.linewidth": 5, "text.usetex": True}):
            assert render_figure(figure, ["png"])["png"] == both["png"]
        assert render_figure(figure, ["pdf"])["pdf"] == both["pdf"]


_PROBE = """<script>
const column = (at) => [...document.querySelector("#sortable").rows].slice(1)
  .map((row) => row.cells[at].textContent).join(" ");
const click = (at) => (document.querySelectorAll("#sortable th button")[at].click(), column(at));
addEventListener("load", () => {
  const found = [click(1), click(1), click(0), document.scripts.length,
    document.images[0].naturalWidth > 0, document.documentElement.scrollWidth <= innerWidth,
    document.querySelector("#names tbody tr:nth-child(2) td").textContent];
  document.body.textContent = `FOUND ${found.join(";")} END`;
});
</script>"""


@needs("chromium")
def test_the_page_sorts_and_fits_in_a_browser(tmp_path, awkward_names):
    rows = [["d10", Cell("9", 9)], ["d2", Cell("–")], ["d1", Cell("10", 10)], ["e", Cell("-1", -1)]]
    sortable = Table("sortable", "S", ["Name", "N"], rows, [["a", Cell("0", 0)]])
    figure = Figure("f", "F", lambda canvas: canvas.subplots(), (20, 1))
    page = render_html(alone(sortable, names_table(awkward_names), large_table(), figure))
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    path = tmp_path / "page.html"
    path.write_text(page + _PROBE, encoding="utf-8")
    command = [
        *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *(f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", path.as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert unescape(re.search("FOUND (.*) END", dom)[1]).split(";") == [
        *("-1 9 10 – 0", "10 9 -1 – 0", "d1 d2 d10 e a"),
        *("2", "true", "true", awkward_names[1]),
    ]
