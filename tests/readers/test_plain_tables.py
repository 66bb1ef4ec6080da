"""`read_table`, which gives pipelines their patients and molecules."""

import numpy as np
import pytest

from seedtui.errors import SeedtuiError
from seedtui.readers import read_table
from seedtui.readers.formats import delimited
from tests.readers.support import write

PATIENTS = """
    Admissions in March

    id;age;weight;smoking;region;ward
    007;63;70,5;None;NA; east
    012; ? ;N/A;daily;EU;
    100;41;81;None;NA;Mean
    100;41;81;None;NA;Mean
"""


@pytest.fixture(params=[0, delimited.SMALL_BYTES], ids=["through pandas", "row by row"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_BYTES", request.param)
    return lambda text, **options: read_table(write(tmp_path / "table.csv", text), **options)


def test_every_row_in_order_with_its_types(read):
    table = read(PATIENTS)
    assert table["id"].tolist() == ["007", "012", "100", "100"]
    np.testing.assert_array_equal(table["age"], [63, np.nan, 41, 41])
    np.testing.assert_array_equal(table["weight"], [70.5, np.nan, 81, 81])
    assert table["smoking"].tolist() == ["None", "daily", "None", "None"]
    assert table["region"].tolist() == ["NA", "EU", "NA", "NA"]
    assert table["ward"].fillna("blank").tolist() == ["east", "blank", "Mean", "Mean"]
    assert "Admissions in March" in table.attrs["notes"][0]


def test_a_stray_word_among_numbers(read):
    text = "dose,lot id\n1.5,1\n<0.1,A7\n2.5,3\n"
    with pytest.raises(SeedtuiError, match=r"line 3, column 'dose': '<0\.1' is not a number"):
        read(text)
    table = read(text, as_text=["dose"])
    assert table.to_dict("list") == {"dose": ["1.5", "<0.1", "2.5"], "lot id": ["1", "A7", "3"]}


def test_a_spreadsheet_error_is_a_blank_that_is_named(read):
    table = read("a,b\n1,2\n#DIV/0!,3\n")
    assert table["a"].isna().tolist() == [False, True]
    assert "#DIV/0!" in table.attrs["notes"][0]


def test_a_cut_off_file_is_refused(read):
    with pytest.raises(SeedtuiError, match="cut short"):
        read("a,b,c\n1,2,3\n4,5,6\n7,8")


def test_one_value_beside_a_pandas_index(read):
    assert read(",acc\n0,0.9\n")["acc"].tolist() == [0.9]


def test_tables_of_text(read):
    assert read("smiles\nCCO \nC#N\n")["smiles"].tolist() == ["CCO", "C#N"]
    assert read("smiles,class\nCCO ,yes\nCC,no\n", strip=False)["smiles"].tolist() == ["CCO ", "CC"]


def test_a_first_row_without_numbers_is_still_a_row(read):
    table = read("name,a,b\nfirst,,N/A\nsecond,1,2\nthird,3,4\n")
    assert table["name"].tolist() == ["first", "second", "third"]


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(SeedtuiError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
