"""The wine worksheet, and a marked copy of a simulated student's answers."""

import numpy as np

import nipals


def worksheet(path):
    nipals.write_worksheet(nipals.trace(*nipals.load_example("wine"), 2), path)


def marked(path):
    """Three decimals throughout. The student leaves b out when deflating F, and goes on from there."""
    X, Y = nipals.load_example("wine")
    trace = nipals.trace(X, Y, 2)
    names = ["E_0", "F_0", "w_1", "t_1", "c_1", "u_1", "b_1", "p_1", "E_1", "w_2", "t_2", "c_2"]
    sheet = {name: np.round(trace[name], 3) for name in names}
    sheet["F_1"] = np.round(sheet["F_0"] - np.outer(sheet["t_1"], sheet["c_1"]), 3)
    sheet["u_2"] = np.round(sheet["F_1"] @ sheet["c_2"], 3)
    sheet["b_2"] = np.round(sheet["t_2"] @ sheet["u_2"], 3)
    sheet["p_2"] = np.round(sheet["E_1"].T @ sheet["t_2"], 3) * [1, -1, 1, 1]  # and then loses a sign
    X.notes = (*X.notes, "The answers are simulated.")
    nipals.write_workbook(nipals.check(X, Y, sheet), path)


BOOKS = {"wine-worksheet.xlsx": worksheet, "wine-marked.xlsx": marked}
