import openpyxl
import pandas as pd

from notes2clusters.tables import read_table, write_table

CELLS = ["=1+1", "+48 abc", "-kaszel", "@SUM(A1)", "'=x", "007", "-5"]


def test_csv_text_is_never_a_formula_and_reads_back(tmp_path):
    write_table(pd.DataFrame({"term": CELLS}), tmp_path / "table.csv")
    lines = (tmp_path / "table.csv").read_text().splitlines()
    assert [line for line in lines if line[0] in "=+-@"] == ["-5"]
    assert read_table(tmp_path / "table.csv").frame["term"].tolist() == CELLS


def test_workbook_text_is_typed_as_text_and_reads_back(tmp_path):
    write_table(pd.DataFrame({"term": CELLS}), tmp_path / "table.xlsx")
    assert {
        cell.data_type for cell in openpyxl.load_workbook(tmp_path / "table.xlsx").active["A"]
    } == {"s"}
    assert read_table(tmp_path / "table.xlsx").frame["term"].tolist() == CELLS
