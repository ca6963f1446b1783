"""Text tables in the forms that programs and people write."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from nipals import InputError, read_table
from nipals.reading.formats import grid

X = [[7.5, 7], [4.25, 3], [10.5, 5], [16.75, 8]]
Y = [[14], [10], [8], [2]]
BODY = "A,7.5,7,14\nB,4.25,3,10\nC,10.5,5,8\nD,16.75,8,2\n"
HEADER = "Wine,Price,Sugar,Taste\n"
CLEAN = HEADER + BODY
SPACED = "Red A    7.5    7   14\nRed B   4.25    3   10\nRed C   10.5    5    8\nRed D  16.75    8    2\n"

SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "quoted decimal commas": HEADER + 'A,"7,5",7,14\nB,"4,25",3,10\nC,"10,5",5,8\nD,"16,75",8,2\n',
    "padding": CLEAN.replace(",", " , "),
    "aligned, with spaces in labels": "Wine   Price  Sugar  Taste\n" + SPACED,
    "aligned, with no name for labels": "       Price  Sugar  Taste\n" + SPACED,
    "as R prints": "        Price Sugar Taste\nRed A    7.50     7    14\nRed B    4.25     3    10\n"
    "Red C   10.50     5     8\nWhite D 16.75     8     2\n",
    "byte-order mark": "\ufeff" + CLEAN,
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in CLEAN.splitlines()),
    "delimiter ends the data lines": HEADER + BODY.replace("\n", ",\n"),
    "title": "Taste, price and sugar; 2024\n\n" + CLEAN,
    "title over spaces": "Run 3 of the Taste panel in 2024\n" + CLEAN.replace(",", " "),
    "settings above": "Operator,Kim\nTemperature,25\nGain,2\nScans,32\nLamp,1\nSlit,4\n" + CLEAN,
    "group names above": "Id,Inputs,Inputs,Outputs\n" + CLEAN,
    "comments": "# made up\n" + CLEAN.replace("C,", "# second day\nC,") + "# end\n",
    "footnotes": CLEAN + "\nSource: panel, 2024\nPrices in euros,,,\n",
    "units": HEADER + ",EUR,g/l,points\n" + BODY,
    "units with a label": HEADER + "unit,(EUR),1/s,-\n" + BODY,
    "repeated header": CLEAN.replace("C,", HEADER + "C,"),
    "repeated header and units": (HEADER + ",EUR,g,pt\n" + BODY).replace("C,", HEADER + ",EUR,g,pt\nC,"),
    "R with commas": "Price,Sugar,Taste\n" + BODY,
    "line break in a label": CLEAN.replace("B,", '"B\n""b"", too",'),
    "notes at the side": HEADER.replace("\n", ",\n") + BODY.replace("\n", ",\n").replace("10,\n", "10,odd\n"),
    "labels last": "Price,Sugar,Taste,Wine\n7.5,7,14,A\n4.25,3,10,B\n10.5,5,8,C\n16.75,8,2,D\n",
    "index and labels": ",Wine,Price,Sugar,Taste\n"
    + "".join(f"{i},{s}\n" for i, s in enumerate(BODY.split())),
    "currency": CLEAN.replace("7.5", "$7.50").replace("4.25", "$4.25"),
    "numpy": "# Price Sugar Taste\n7.5 7 14\n4.25 3 10\n10.5 5 8\n16.75 8 2\n",
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_table(text, form):
    data = read_table(text(SAME[form]), y="Taste")
    assert (data.X.tolist(), data.Y.tolist()) == (X, Y)
    assert data.X.column_names == ("Price", "Sugar")


REFUSED = {
    "": "is empty",
    HEADER: "no rows of data",
    CLEAN.replace("4.25", "4,25"): "line 3 has 5 fields, but the header .line 1. has 4",
    CLEAN.replace("7.5", "7,5"): "line 2 has 5 fields",
    CLEAN.replace(",8,2", ""): "line 5 has 2 fields",
    CLEAN.replace(",3,", ",,").replace(",", " "): "line 3 has 3 fields",
    "  a  b Taste\n1.5  2     3\n4.5        1\n2.5 17     9\n": "missing cell.*line 3, column 'b'",
    CLEAN.replace("B,", '"B,'): "quotation mark in line 3",
    CLEAN.replace("7.5", "7.S"): "line 2, column 'Price' is '7.S'",
    CLEAN.replace("7.5,7,14", "n.d.,n.d.,n.d."): "line 2, column 'Price' is 'n.d.'",
    CLEAN.replace("16.75,8,2", "a,b,c"): "line 5, column 'Price' is 'a'",
    CLEAN.replace("4.25", "inf"): "line 3, column 'Price' is 'inf'",
    CLEAN.replace("4.25", "1e999"): "line 3, column 'Price'",
    CLEAN.replace("4.25", "1_0"): "line 3, column 'Price'",
    CLEAN.replace("4.25", "4%"): "line 3, column 'Price' is '4%', in another unit",
    CLEAN.replace("4.25", '"4,25"'): "line 3.*read with a decimal point",
    CLEAN.replace("4.25", '"4,250"'): "line 3.*may be 4250 or 4.25.*decimal=",
    "Price;Taste\n1.250;3\n2.500;4\n4.125;6\n": "line 2.*may be 1250 or 1.25.*decimal=",
    "Taste\n1,25\n2,5\n4,75\n": "one number or two.*decimal=.comma.",
    "Price,Taste\n7.5,1\n4.2S,2\n9.1,4\n": "line 3, column 'Price' is '4.2S'",
    "Dose,Taste\n5 mg,1\n10 mg,2\n20 mg,4\n": "line 2, column 'Dose' is '5 mg'",
    "a,b,c,Taste\nu,v,w,1\nu,v,big,w,2\nu,v,w,4\n": "line 3 has 5 fields",
    "Kind,Taste\nA,1\nB,4\nA,2\n\nB,x\n": "line 6, column 'Taste' is 'x'",
    CLEAN.replace("C,", "Wine,Sugar,Price,Taste\nC,"): "line 4, column 'Price' is 'Sugar'",
}


@pytest.mark.parametrize("content", REFUSED, ids=REFUSED.values())
def test_a_fault_is_named(text, content):
    with pytest.raises(InputError, match=REFUSED[content]):
        read_table(text(content), y="Taste")


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.250", "2.500", "980"], {"decimal": "comma"}, [1250, 2500, 980]),
        (["1.250", "2.500", "980"], {"decimal": "point"}, [1.25, 2.5, 980]),
        (["1.250,5", "−2,5", "1 980,0"], {}, [1250.5, -2.5, 1980]),
        (["1,250.50", "(2.50)", "1'980.00"], {}, [1250.5, -2.5, 1980]),
        (["7%", "12,5 %", "0,1%"], {}, [0.07, 0.125, 0.001]),
        (["1,5E-3", "+,5", "3,"], {}, [0.0015, 0.5, 3]),
    ],
)
def test_spellings_of_numbers(text, cells, options, expected):
    path = text("a;y\n" + "".join(f"{cell};{y}\n" for cell, y in zip(cells, (3, 1, 7), strict=True)))
    assert read_table(path, y="y", **options).X[:, 0].tolist() == expected


def test_what_pandas_writes(text):
    frame = pd.DataFrame(np.hstack([X, Y]), list("ABCD"), ["Price", "Sugar", "Taste"])
    for content in (frame.to_csv(), frame.to_string(), frame.reset_index().to_csv(sep="\t")):
        data = read_table(text(content), y="taste")
        assert (data.X.tolist(), data.X.row_names) == (X, tuple("ABCD"))


def test_without_a_header_columns_go_by_position(text):
    data = read_table(text(BODY), y=4)
    assert (data.X.tolist(), data.Y.tolist(), data.X.column_names) == (X, Y, ("V2", "V3"))
    with pytest.raises(InputError, match="no header was found"):
        read_table(text(BODY), y="Taste")
    with pytest.raises(InputError, match=r"line 1, column 'V2' is '7.S'"):
        read_table(text(BODY.replace("7.5", "7.S")), y=4)
    with pytest.raises(InputError, match=r"2 missing cells.*line 1"):
        read_table(text(BODY.replace("7.5,7", ",")), y=4)
    with pytest.raises(InputError, match="line 1, column 'V1' is '5O'"):
        read_table(text("5O,3\n4,7\n9,1\n"), y=2)


SPECTRA = np.random.default_rng(0).uniform(0, 1, (6, 10)).round(4)
WAVES = [str(900 + 2 * k) for k in range(10)]


def spectra(header, before="", after=""):
    rows = [before.format(i) + ",".join(map(str, row)) + after.format(i * i) for i, row in enumerate(SPECTRA)]
    return "\n".join([header.format(",".join(WAVES)), *rows])


def test_wavelengths_as_names(text):
    path = text(spectra("Spectra\n{},octane", after=",{}"))
    assert read_table(path, y="octane").X.tolist() == SPECTRA.tolist()
    assert read_table(path, y="octane", x="902.0:906").X.column_names == ("902", "904", "906")
    with pytest.raises(InputError, match=r"no column '3'.*did you mean '900'"):
        read_table(path, y="octane", x="3")


@pytest.mark.parametrize(
    ("header", "before"), [("{}", ""), (",{}", "{},"), ("Oil,{}", "s{},"), ("{}", "s{},")]
)
def test_a_header_of_wavelengths_alone(text, header, before):
    y = text("octane\n3\n1\n4\n1\n5\n9\n", "y.csv")
    data = read_table(text(spectra(header, before)), y_file=y)
    assert (data.X.tolist(), data.X.column_names) == (SPECTRA.tolist(), tuple(WAVES))


def test_a_first_row_that_may_be_names_is_asked_about(text):
    path = text("0,1,2\n0.5,1.5,1\n0.1,0.7,3\n2.2,0.4,1.5\n")
    with pytest.raises(InputError, match=r"line 1 may be.*header=1.*header=.none."):
        read_table(path, y="2")
    assert read_table(path, y="2", header=1).Y.tolist() == [[1], [3], [1.5]]
    assert read_table(path, y="3", header="none").Y.tolist() == [[2], [1], [3], [1.5]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_needs_its_option(text, encoding):
    path = text(CLEAN.replace("A,", "Rosé,"), encoding=encoding)
    with pytest.raises(InputError, match="encoding="):
        read_table(path, y="Taste")
    assert read_table(path, y="Taste", encoding=encoding).X.row_names[0] == "Rosé"


@pytest.mark.parametrize(
    "option",
    [{"encoding": "nope"}, {"encoding": "hex"}, {"delimiter": "ab"}, {"header": "x"}, {"missing": 1}],
)
def test_bad_options(text, option):
    with pytest.raises(InputError, match=next(iter(option))):
        read_table(text(CLEAN), y="Taste", **option)


def test_limits(text, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(grid.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 2,000,000,000"):
        read_table(tmp_path / "huge.csv", y=1)
    with pytest.raises(InputError, match="is not a table"):
        read_table(text("," * 20_000 + "\n" + "1,2\n" * 2000), y=1)
    monkeypatch.setattr(grid, "MAX_CELLS", 19)
    with pytest.raises(InputError, match="the limit is 19 cells"):
        read_table(text(CLEAN), y="Taste")
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="cannot read"):
            read_table(path, y=1)


def test_text_needs_no_openpyxl(text):
    code = "import sys, nipals; nipals.read_table(sys.argv[1], 'Taste'); sys.exit('openpyxl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, text(CLEAN)]).returncode == 0
