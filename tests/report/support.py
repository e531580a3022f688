import pandas as pd
from matplotlib.figure import Figure as Canvas

from hbfs.report.document import Figure, Passage, Table


def table(document, name):
    """As a frame of cells, indexed by its first column."""
    (found,) = (table for table in document.find(Table) if table.name == name)
    rows = found.cells([*found.rows, *found.footer])
    return pd.DataFrame([row[1:] for row in rows], [row[0].text for row in rows], found.header[1:])


def texts(cells):
    return [cell.text for cell in cells]


def passage(document, name):
    (found,) = (passage for passage in document.find(Passage) if passage.name == name)
    return " ".join(found.paragraphs)


def drawn(document, name):
    canvas = Canvas()
    next(figure for figure in document.find(Figure) if figure.name == name).draw(canvas)
    return canvas.axes
