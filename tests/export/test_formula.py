"""The spreadsheet formula gives the probabilities that `predict` gives."""

import re

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator

from logreg_lab.export.formula import generate_formula
from tests.export.code_examples import EXAMPLE_NAMES, get_example
from tests.office import convert_files

EXCEL_MAX_STRING_LENGTH = 255


def add_example_sheet(workbook, name):
    """Add a sheet with the example's cases from row 2 on, and its formula filled down the last column."""
    model, cases, _ = get_example(name)
    sheet = workbook.create_sheet(name)
    translator = Translator(generate_formula(model), origin="A2")
    for offset, case in enumerate(cases):
        for column_number, value in enumerate(case, 1):
            cell = sheet.cell(2 + offset, column_number, value)
            if isinstance(value, str):
                cell.data_type = "s"  # or text that starts with = would be stored as a formula
        sheet.cell(2 + offset, len(case) + 1, translator.translate_formula(row_delta=offset))


@pytest.fixture(scope="module")
def recalculated_workbook(tmp_path_factory):
    """A workbook with a sheet for each example, as LibreOffice calculates it."""
    workbook = openpyxl.Workbook()
    for name in EXAMPLE_NAMES:
        add_example_sheet(workbook, name)
    path = tmp_path_factory.mktemp("office") / "formulas.xlsx"
    workbook.save(path)
    (recalculated_path,) = convert_files("xlsx", path)
    return openpyxl.load_workbook(recalculated_path, data_only=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_formula_agrees_with_predict_in_libreoffice(recalculated_workbook, name):
    expected = ["#N/A" if np.isnan(value) else pytest.approx(value, rel=1e-10) for value in get_example(name).expected]
    assert [row[-1] for row in recalculated_workbook[name].iter_rows(min_row=2, values_only=True)] == expected


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_no_string_exceeds_the_excel_limit(name):
    strings = re.findall(r'"((?:[^"]|"")*)"', generate_formula(get_example(name).model))
    assert all(len(string) <= EXCEL_MAX_STRING_LENGTH for string in strings)
