"""The table of odds ratios as Word, LaTeX and Markdown files, opened by the programs that read them."""

import re
import subprocess

import docx
import numpy as np
import pytest
from scipy.stats import chi2

from logreg_lab import fit_model
from logreg_lab.export.table_files import latex, markdown, word
from logreg_lab.export.table_files.content import TableDocument
from tests.analysis.commands import run_failing_fit, run_fit
from tests.analysis.survey import SURVEY, compute_deviance_difference, fit_statsmodels
from tests.office import convert_files, require_program

NAMES = [
    r"a_b & 50% #1 $x$ {y} ~^\input{missing}",
    '[first] *<b>|`--"',
    "âge größe µg/m² Łódź β≥5",
    "возраст 年齢 tuổi 🙂",
    "AVeryLongNameWithoutAnySpaceOrUnderscoreThatMustWrap",
]
LONG_DOCUMENT = TableDocument(
    caption=NAMES[0],
    header=("Variable", "Level or unit", "Adjusted odds ratio (95% CI)"),
    rows=[(name, name, "1.93 (1.56 to 2.39)") for name in NAMES * 14],
    note=" ".join(NAMES[:4]),
    methods=NAMES[0],
)


def format_expected_ratio(terms):
    """Return statsmodels' odds ratio for 5 years of age, as the table writes it."""
    fit = fit_statsmodels(terms)
    return "{:.2f} ({:.2f} to {:.2f})".format(*np.exp(5 * np.array([fit.params["age"], *fit.conf_int().loc["age"]])))


def write_markdown(directory, flags, table=SURVEY):
    run_fit(directory, table, f"--table table.md {flags}")
    return (directory / "table.md").read_text("utf-8")


def test_python_writes_the_word_table_in_the_chosen_units(tmp_path):
    fit_model(SURVEY, per={"age": 5}, table=tmp_path / "table.docx")
    (table,) = docx.Document(tmp_path / "table.docx").tables
    ratios = [format_expected_ratio("age"), format_expected_ratio("age + spend + plan + sex")]
    expected = ["age", "per 5", f"{SURVEY['left'].sum()} / 400", *ratios, f"{fit_statsmodels().pvalues['age']:.3f}"]
    assert [cell.text for cell in table.rows[1].cells] == expected


def test_single_feature_has_one_column_of_ratios(tmp_path):
    text = write_markdown(tmp_path, "--feature age --per age 5")
    assert f"/ 400 | {format_expected_ratio('age')} | \\< 0.001 |" in text


def test_unknown_extension_is_refused(tmp_path):
    assert "must end in .docx, .tex or .md" in run_failing_fit(tmp_path, SURVEY, "--table table.pdf")


@pytest.mark.parametrize("flags", ["--table data.csv", "--table out.md -o out.md"])
def test_table_overwrites_no_other_file(tmp_path, flags):
    assert "overwrite" in run_failing_fit(tmp_path, SURVEY, flags)


@pytest.mark.parametrize(
    ("flags", "sentence"),
    [
        ("", "We excluded 4 rows with a missing"),
        ("--impute", "Missing values of “spend” were replaced by the median"),
        ("--solver firth --feature sex", "Estimation was by Firth's penalised likelihood."),
        ("--l2 2", "plus an L2 penalty of λ = 2 (λ/2 Σ w²), with standard scaling. The crude models had no penalty."),
        ("--weight spend --feature sex", "robust (HC0) standard errors"),
        ("--power age 3", "“age” entered as a polynomial of degree 3."),
        ("--interaction age sex", "The model included the interaction “age” × “sex”."),
    ],
)
def test_methods_describe_the_model(tmp_path, flags, sentence):
    table = SURVEY.assign(spend=SURVEY["spend"].mask(SURVEY.index < 4))
    assert sentence in write_markdown(tmp_path, flags, table).partition("## Methods")[2]


def test_methods_give_the_degree_that_was_fitted(tmp_path):
    table = SURVEY.assign(age=SURVEY["age"] // 30 * 30)  # three distinct values
    assert "“age” entered as a polynomial of degree 2." in write_markdown(
        tmp_path, "--numeric age --power age 4", table
    )


def test_note_has_the_overall_test_of_a_feature_with_powers(tmp_path):
    statistic = compute_deviance_difference("age + plan + sex", "age + plan + sex + spend + I(spend**2)")
    assert f"gives p = {chi2.sf(statistic, 2):.2g} for “spend”." in write_markdown(tmp_path, "--power spend 2")


def test_markdown_leaves_no_markup_in_names():
    lines = markdown.write_document(LONG_DOCUMENT).decode().splitlines()[4 : 4 + len(NAMES)]
    cells = [re.split(r"(?<!\\)\|", line)[1].strip() for line in lines]
    assert [re.sub(r"\\(.)", r"\1", cell) for cell in cells] == NAMES
    assert set(re.sub(r"\\.", "", "".join(cells))).isdisjoint("*_[]<>`$~&\\")


@pytest.mark.slow
def test_libreoffice_reads_every_name_from_the_word_file(tmp_path):
    path = tmp_path / "table.docx"
    path.write_bytes(word.write_document(LONG_DOCUMENT))
    (text_path,) = convert_files("txt:Text (encoded):UTF8", path)
    assert set(NAMES) <= set(re.split(r"[\t\n]", text_path.read_text("utf-8-sig")))


@pytest.mark.slow
class TestCompiledLatex:
    @pytest.fixture(scope="class")
    @classmethod
    def log(cls, tmp_path_factory):
        """The output of a successful run of pdflatex. Draft mode typesets every page, but loads no glyphs."""
        directory = tmp_path_factory.mktemp("latex")
        (directory / "table.tex").write_bytes(latex.write_document(LONG_DOCUMENT))
        command = [require_program("pdflatex"), "-draftmode", "-halt-on-error", "-no-shell-escape", "table.tex"]
        process = subprocess.run(command, cwd=directory, input=b"", capture_output=True, timeout=180, check=False)
        assert process.returncode == 0, process.stdout
        return process.stdout.decode(errors="replace")

    def test_long_table_continues_on_a_second_page(self, log):
        assert "[2" in log

    def test_no_text_overflows_its_column(self, log):
        assert "Overfull" not in log
