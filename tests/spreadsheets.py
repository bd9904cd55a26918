"""Workbooks that tests write."""

import io

import openpyxl


def workbook_of(worksheets):
    """A workbook with just these worksheets, given as {name: rows}."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in worksheets.items():
        worksheet = book.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    return book


def as_xlsx(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
