"""What the text in a column is taken to mean."""

from datetime import date

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NAN = np.nan


@pytest.mark.parametrize(
    ("delimiter", "cells", "values"),
    [
        (",", ["1e3", "+2", ".5", "-3."], [1000, 2, 0.5, -3]),
        (",", ["1.234", "950"], [1.234, 950]),
        (",", ["1,234.5", "950", "1,000,000"], [1234.5, 950, 1e6]),
        (",", ["12,34,567", "5"], [1234567, 5]),
        (",", ["1,5", "2"], [1.5, 2]),
        (";", ["0,125", "1,250"], [0.125, 1.25]),
        (";", ["1,125", "1,250"], [1.125, 1.25]),
        (";", ["1.125", "1.250"], [1.125, 1.25]),
        (";", ["1.234,5", "950"], [1234.5, 950]),
        (";", ["1.234.567", "1.200"], [1234567, 1200]),
        (";", ["1\u00a0234,5", "2 000"], [1234.5, 2000]),
        (";", ["1'234.5", "7"], [1234.5, 7]),
        (",", ["$1,200.50", "-$3", "$ 4"], [1200.5, -3, 4]),
        (";", ["12,5 €", "3 €"], [12.5, 3]),
        (";", ["CHF 1'200", "CHF 7"], [1200, 7]),
        (";", ["R$ 1.200,50", "-R$ 3,00"], [1200.5, -3]),
        (",", [" $ 1,200.00 ", " $ -   ", " $ (5.00)"], [1200, 0, -5]),
        (",", ["61.5kg", "70kg"], [61.5, 70]),
        (",", ["-3°C", "21.5°C"], [-3, 21.5]),
        (";", ["54,5\u00a0m²", "120\u00a0m²"], [54.5, 120]),
        (",", ['="47"', '="5"'], [47, 5]),
        (";", ["1,5", "#NV", "#WERT!", "2"], [1.5, NAN, NAN, 2]),
        (",", ["12%", "7.5%"], [12, 7.5]),
        (",", ["36 months", "60 months"], [36, 60]),
        (",", ["(3.5)", "2-", "−1", "４"], [-3.5, -2, -1, 4]),
        (",", ["1", "NA", "n/a", "?", "", "#DIV/0!", "-", "null", "2"], [1, *[NAN] * 7, 2]),
    ],
)
def test_numbers(read, table, delimiter, cells, values):
    dataset = read(table(delimiter, v=cells)).dataset
    np.testing.assert_array_equal(dataset.X[: len(cells), 0], values)
    assert dataset.categorical == ()


@pytest.mark.parametrize(
    ("delimiter", "doubtful", "other", "first"),
    [
        (";", "1.200", "0,5", 1200),
        (";", "1.200", "0.5", 1.2),
        (";", "1,200", "0,5", 1.2),
        (",", "1,200", "0.5", 1200),
        ("\t", "1.200", "0,5", 1200),
    ],
)
def test_other_columns_settle_a_doubtful_mark(read, table, delimiter, doubtful, other, first):
    assert read(table(delimiter, v=[doubtful, 950], w=[other, 2])).dataset.X[0, 0] == first


@pytest.mark.parametrize(("delimiter", "mark", "other"), [(";", ".", ","), (",", ",", ".")])
def test_a_mark_that_nothing_settles_needs_the_flag(read, refusal, table, delimiter, mark, other):
    lines = table(delimiter, v=[950, f"1{mark}200"])
    assert f"Column 'v', line 3: '1{mark}200' could have a decimal mark" in refusal(lines)
    assert read(lines, decimal=mark).dataset.X[1, 0] == 1.2
    assert read(lines, decimal=other).dataset.X[1, 0] == 1200


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=6, max_size=12),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_amounts_survive_any_locale(read, table, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    values = read(table(";", v=cells), keep="v").dataset.X[: len(cents), 0]
    assert values.tolist() == [amount / 100 for amount in cents]


@pytest.mark.parametrize("stray", ["about 5", "<0.1", "1,5", "5%"])
def test_a_word_among_measurements_is_refused_until_explained(read, refusal, table, stray):
    lines = table(v=[1.5, stray, *(n + 0.25 for n in range(9)), 1.5])
    assert f"Column 'v', line 3: '{stray}' is not a number" in refusal(lines)
    assert np.isnan(read(lines, missing=stray).dataset.X[1, 0])
    assert read(lines, categorical="v").dataset.categorical == (0,)
    assert read(lines, drop="v").dataset.feature_names == ["size"]


def test_a_short_scale_with_a_word_is_a_category(read, table):
    reading = read(table(doors=[2, 3, 4, "5more"]))
    assert reading.dataset.categorical == (0,)
    assert "'doors' mixes numbers and words" in reading.warnings[0]


def test_a_number_can_mark_gaps(read, table):
    values = read(table(v=[1.5, "-999.0", 2, "inf"]), missing=[-999, "inf"]).dataset.X[:4, 0]
    np.testing.assert_array_equal(values, [1.5, NAN, 2, NAN])


def test_leading_zeros_make_codes(read, table):
    lines = table(postcode=["02134", "2134", "90210"])
    reading = read(lines)
    assert reading.dataset.X[:3, 0].tolist() == [0, 1, 2]
    assert reading.frame["postcode"][0] == "02134"
    assert read(lines, numeric="postcode").dataset.X[:3, 0].tolist() == [2134, 2134, 90210]


def test_none_and_na_are_labels_among_text(read, table):
    reading = read(table(region=["NA", "EU", "?", "None"], **{"class": ["None", "mild", "-"]}))
    np.testing.assert_array_equal(reading.dataset.X[:4, 0], [1, 0, NAN, 2])
    assert reading.dataset.y[:3].tolist() == ["None", "mild", "-"]
    assert "label '-' is read as a class" in reading.warnings[0]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["true", "TRUE", "False"], 2),
        (["m", "M", "f"], 2),
        (["New York", "new  york", "Rome"], 2),
        (["AA", "Aa", "aa"], 3),
        (["a", "A", "b", "B"], 4),
    ],
)
def test_case_tells_codes_apart_but_not_words(read, table, cells, levels):
    reading = read(table(v=cells))
    assert len(set(reading.dataset.X[:, 0])) == levels
    assert ("read as one" if levels == 2 else "kept apart") in reading.warnings[-1]


DAYS = [date(2024, 1, 31), date(1999, 2, 3), date(2020, 2, 29)]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%d%b%Y",
        "%A, %B %d, %Y",
        "%d. %m. %Y",
        "%Y年%m月%d日",
        "%d %B %y",
    ],
)
def test_dates_become_days(read, table, form):
    values = read(table(v=[*(day.strftime(form) for day in DAYS), ""])).dataset.X[:4, 0]
    np.testing.assert_array_equal(values, [*((d - date(1970, 1, 1)).days for d in DAYS), NAN])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1970-01-02T06:00:00Z", "1970-01-02 12:00+06:00", "1970-01-03"], [1.25, 1.25, 2]),
        (["1/13/1970 12:00 AM", "1/13/1970 6:00 PM"], [12, 12.75]),
        (["9:30", "18:45:00"], [9.5, 18.75]),
    ],
)
def test_times(read, table, cells, values):
    assert read(table(v=cells)).dataset.X[: len(cells), 0].tolist() == values


def test_day_or_month_first_is_never_guessed(read, refusal, table):
    lines = table(v=["01/02/1970", "03/01/1970"])
    assert "'01/02/1970' could have the day or the month first" in refusal(lines)
    assert read(lines, dates="dmy").dataset.X[:2, 0].tolist() == [31, 2]
    assert read(lines, dates="mdy").dataset.X[:2, 0].tolist() == [1, 59]


@pytest.mark.parametrize("wrong", ["2023-02-29", "soon"])
def test_a_cell_that_is_no_date_is_named(refusal, table, wrong):
    assert f"line 13: '{wrong}' is not" in refusal(table(v=["2023-02-28"] * 11 + [wrong]))


@pytest.mark.parametrize(
    "cells",
    [
        ["site 1", "site 22"],
        ["45:30", "61:05"],
        ["1.20.300", "2.0.1"],
        ["9:00-10:00", "10:00-11:00"],
        ["Marketing 2020", "Decision 2021"],
    ],
)
def test_codes_that_resemble_dates_stay_labels(read, table, cells):
    assert read(table(v=cells)).kinds[0] == "category"


def test_a_late_row_settles_the_order_and_a_named_order_binds(read, refusal, table):
    lines = table(v=["01/02/1970"] * 150 + ["01/13/1970"])
    assert read(lines).dataset.X[[0, -1], 0].tolist() == [1, 12]
    assert "line 152: '01/13/1970' is not a date" in refusal(lines, dates="dmy")


def test_a_tick_box_whose_mark_spells_a_number_is_a_category(read, table):
    dataset = read(table(status=["INF", "", ""])).dataset
    assert dataset.levels["status"] == ["INF"]
