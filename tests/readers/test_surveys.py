"""The header rows of survey exports."""

import pytest

from tests.readers.files import get_cells, read_cells, read_content, write_csv, write_workbook

ANSWERS = [
    [f"2024-05-{k + 1:02} 10:00", str(20 + k), "yes" if k % 2 else "no", "b" if k % 3 else "a"] for k in range(12)
]
IDENTIFIERS = ["StartDate", "Q1", "Q2_1", "Q2_2"]
QUESTIONS = ["Start Date", "How old are you?", "Do you, at times,\nsmoke?", "Which ward? - Selected Choice"]
IMPORT_IDS = [f'{{"ImportId":"{identifier}","timeZone":"UTC"}}' for identifier in IDENTIFIERS]
FORM_NAMES = ["Timestamp", "How old are you?", "Habits, lately [Smoking]", "Habits, lately [Other]"]
# Export name -> (header rows, expected column names)
EXPORTS = {
    "three rows": ([IDENTIFIERS, QUESTIONS, IMPORT_IDS], IDENTIFIERS),
    "two rows": ([IDENTIFIERS, QUESTIONS], IDENTIFIERS),
    "questions above options": (
        [["Respondent ID", "Age?", "Habits", ""], ["", "Open-Ended Response", "Smoking", "Other"]],
        ["Respondent ID", "Age?", "Habits - Smoking", "Habits - Other"],
    ),
    "questions above response types": (
        [["Date", "Age?", "Smoker?", "Ward?"], ["", "Open-Ended Response", "Response", "Response"]],
        ["Date", "Age?", "Smoker?", "Ward?"],
    ),
    "one row of questions": ([FORM_NAMES], FORM_NAMES),
}


@pytest.mark.parametrize("age_format", ["{}", "about {}"])
@pytest.mark.parametrize("write", [write_csv, write_workbook])
@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("is_scoring", [False, True])
def test_survey_header_rows_are_not_data(is_scoring, export, write, age_format):
    header_rows, names = EXPORTS[export]
    answers = [[date, age_format.format(age), *rest] for date, age, *rest in ANSWERS]
    table = read_content(write(header_rows + answers), expected_columns=tuple(names[1:]) if is_scoring else ())
    assert get_cells(table) == dict(zip(names, map(list, zip(*answers, strict=True)), strict=True))
    assert table.is_data_row.tolist() == [False] * (len(header_rows) - 1) + [True] * len(answers)


def test_question_text_is_the_header_if_the_model_expects_it():
    content = write_csv([IDENTIFIERS, QUESTIONS, *ANSWERS])
    assert "How old are you?" in read_cells(content, expected_columns=("How old are you?",))


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["text", "kind"],
            ["Is it late?", "query"],
            *([f"It is {k} now", "ab"[k % 2]] for k in range(8)),
            ["Eh", "query"],
        ],
        [["size", "best", "last"], ["1", "Response", "Response"], *([str(k), "None", "Stable"] for k in range(9))],
    ],
)
def test_first_answer_is_not_a_header_row(rows):
    assert len(read_content(write_csv(rows))) == 10
