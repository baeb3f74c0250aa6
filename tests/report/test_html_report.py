"""The HTML report that `fit --report` writes."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from sklearn import metrics

from tests.analysis.commands import run_command, run_fit
from tests.analysis.survey import (
    ALL_TERMS,
    MANY_FLAGS,
    SEPARATED_SURVEY,
    SURVEY,
    compute_deviance_difference,
    fit_statsmodels,
)
from tests.helpers import MARKUP_NAMES, make_patients_with_markup
from tests.report.report_page import ReportPage
from tests.ui.app import App
from tests.ui.parsing import parse_numbers

MARKUP_LABEL = "</title><script>alert(1)</script>"


def write_report(directory, table, flags=""):
    """Fit `table`, write original.html and return it parsed."""
    run_fit(directory, table, f"--report original.html {flags}")
    return ReportPage((directory / "original.html").read_bytes())


@pytest.fixture(scope="module")
def survey_report(tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("survey"), SURVEY)


@pytest.fixture(scope="module")
def logit_fit():
    return smf.logit(f"left ~ {ALL_TERMS}", SURVEY).fit(disp=0, tol=1e-12)


@pytest.fixture(scope="module")
def expected_fit_measures(logit_fit):
    cox_snell_r2 = 1 - np.exp(-logit_fit.llr / logit_fit.nobs)
    return {
        "Deviance": -2 * logit_fit.llf,
        "Null deviance": -2 * logit_fit.llnull,
        "AIC": logit_fit.aic,
        "BIC": logit_fit.bic,
        "McFadden's R²": logit_fit.prsquared,
        "Nagelkerke's R²": cox_snell_r2 / (1 - np.exp(2 * logit_fit.llnull / logit_fit.nobs)),
    }


def test_report_includes_the_import_summary(survey_report):
    assert "400 rows used" in survey_report.text


def test_every_table_has_a_csv_download(survey_report):
    csv_files = survey_report.files.keys() - {"parameters.json"}
    assert len(csv_files) == survey_report.count_tags("table", "dl")


def test_feature_test_matches_statsmodels(survey_report):
    expected = compute_deviance_difference(f"{ALL_TERMS} - age")
    assert f"age {expected:.2f} 1" in survey_report.text
    assert survey_report.read_csv("feature-tests").loc["age", "χ²"] == approx(expected)


def test_standard_error_matches_statsmodels(survey_report, logit_fit):
    assert survey_report.read_csv("coefficients").loc["age", "Standard error"] == approx(logit_fit.bse["age"])


def test_fit_measures_csv_matches_statsmodels(survey_report, expected_fit_measures):
    assert survey_report.read_csv("measures-of-fit")["Value"].to_dict() == approx(expected_fit_measures, rel=1e-6)


def test_displayed_fit_measures_match_statsmodels(survey_report, expected_fit_measures):
    for name, expected in expected_fit_measures.items():
        decimal_count = 3 if "R²" in name else 2
        assert f"{name} {expected:.{decimal_count}f}" in survey_report.text


def test_whole_model_test_matches_statsmodels(survey_report, logit_fit):
    statistic, df, *_ = parse_numbers(survey_report.text.partition("against one with no features:")[2])
    assert statistic == approx(logit_fit.llr, abs=0.05)
    assert df == logit_fit.df_model


def test_prediction_metrics_match_the_statsmodels_probabilities(survey_report):
    y, probabilities = SURVEY["left"], fit_statsmodels().predict()
    predicted = probabilities >= 0.5
    assert survey_report.read_csv("metrics")["Value"].to_dict() == approx(
        {
            "Accuracy": metrics.accuracy_score(y, predicted),
            "Majority-class rate": y.value_counts(normalize=True).max(),
            "AUC": metrics.roc_auc_score(y, probabilities),
            "Sensitivity": metrics.recall_score(y, predicted),
            "Specificity": metrics.recall_score(y, predicted, pos_label=0),
            "Precision": metrics.precision_score(y, predicted),
        }
    )


@pytest.mark.parametrize(
    ("table", "flags"),
    [(SURVEY, MANY_FLAGS), (SEPARATED_SURVEY, "--solver firth"), (SURVEY, "--l1 3")],
    ids=["many-flags", "firth", "l1"],
)
def test_embedded_command_reproduces_the_report_from_flags_alone(tmp_path, table, flags):
    args = write_report(tmp_path, table, flags).command_args
    assert "--like" not in args
    run_command(tmp_path, args)
    assert (tmp_path / "report.html").read_bytes() == (tmp_path / "original.html").read_bytes()


@pytest.fixture(scope="module")
def markup_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("markup")


@pytest.fixture(scope="module")
def markup_report(markup_directory):
    """The report of a file whose name, column names and values contain HTML, shell and spreadsheet syntax."""
    file_name = "-<img src=x> $(ls).csv"
    table = make_patients_with_markup().rename(columns={MARKUP_NAMES[3]: MARKUP_LABEL})
    table.to_csv(markup_directory / file_name, index=False)
    interaction = ["--interaction", MARKUP_NAMES[0], MARKUP_NAMES[2]]
    args = ["fit", f"./{file_name}", "--label", MARKUP_LABEL, *interaction, "--report", "original.html"]
    run_command(markup_directory, args)
    return ReportPage((markup_directory / "original.html").read_bytes())


def test_markup_in_the_data_creates_no_elements(markup_report):
    assert markup_report.count_tags("script", "img", "link", "iframe") == 0


@pytest.mark.parametrize("name", [MARKUP_LABEL, *MARKUP_NAMES[:3]])
def test_markup_in_the_data_is_shown_as_text(markup_report, name):
    assert name in markup_report.text


def test_every_link_is_a_data_url(markup_report):
    urls = [attributes["href"] for _, attributes in markup_report.elements if "href" in attributes]
    assert {url.partition(":")[0] for url in urls} == {"data"}


def test_formula_in_a_csv_download_is_escaped(markup_report):
    assert markup_report.read_csv("features").index[0] == f"'{MARKUP_NAMES[0]}"


def test_embedded_command_quotes_shell_syntax(markup_directory, markup_report):
    run_command(markup_directory, markup_report.command_args)
    assert ReportPage((markup_directory / "report.html").read_bytes()).text == markup_report.text


def get_summary_aucs(report):
    """Return the AUCs that the "In short" section of `report` states, in order."""
    summary = report.text.rpartition("In short")[2].partition("The data")[0]
    return [float(auc) for auc in re.findall(r"AUC is (\d\.\d+)", summary)]


@pytest.mark.slow
def test_summary_gives_the_cross_validated_and_held_out_aucs():
    app = App("Evaluate", iterations=1, folds=4, held_out=25).upload_file(SURVEY)
    report = ReportPage(app.download_file("Download the report"))
    cross_validated_auc = report.read_csv("cross-validation").loc["AUC", "Mean"]
    held_out_auc = report.read_csv("metrics").loc["AUC", "Value"]
    assert get_summary_aucs(report) == approx([cross_validated_auc, held_out_auc], abs=0.0005)


def test_summary_omits_the_training_auc_when_cross_validated(tmp_path):
    report = write_report(tmp_path, SURVEY, "--folds 4")
    assert get_summary_aucs(report) == approx([report.read_csv("cross-validation").loc["AUC", "Mean"]], abs=0.0005)
