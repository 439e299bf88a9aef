"""Rows of cells as the bytes of each kind of file."""

import io
import json
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from odf import table, text
from odf.opendocument import OpenDocumentSpreadsheet


def as_text(value):
    return "" if value is None else value.isoformat() if isinstance(value, date) else str(value)


def delimited(rows, delimiter=",", quote='"', escape=None, end="\n", quotes_all=False):
    def cell(value):
        written = as_text(value)
        if escape:
            for mark in filter(None, [escape, quote, delimiter, "\n"]):
                written = written.replace(mark, escape + mark)
        elif quote:
            written = written.replace(quote, 2 * quote)
        needs_quotes = not escape and any(m in written for m in [quote or "\n", "\n", *delimiter])
        return f"{quote}{written}{quote}" if quote and (quotes_all or needs_quotes) else written

    return "".join(delimiter.join(map(cell, row)) + end for row in rows).encode()


def fixed_width(rows, width):
    return "".join("".join(as_text(v).ljust(width) for v in row) + "\n" for row in rows).encode()


def objects(rows):
    """The text of each record, under the names in the first row."""

    def value(cell):
        is_number = type(cell) in (int, Decimal)
        return str(cell) if is_number else json.dumps(cell, default=as_text)

    return [
        "{"
        + ", ".join(f"{json.dumps(k)}: {value(v)}" for k, v in zip(rows[0], row, strict=True))
        + "}"
        for row in rows[1:]
    ]


def json_lines(rows):
    return "".join(f"{record}\n" for record in objects(rows)).encode()


def json_document(rows, around="%s", gap="\n"):
    return (around % f"[{gap}{f',{gap}'.join(objects(rows))}{gap}]").encode()


def parquet(rows):
    columns = [pa.array([row[at] for row in rows[1:]]) for at in range(len(rows[0]))]
    pq.write_table(pa.table(columns, names=rows[0]), buffer := io.BytesIO())
    return buffer.getvalue()


def xlsx(rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet, dated = book.add_sheet("Sheet1"), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for at, row in enumerate(rows):
        for column, value in enumerate(row):
            if value == "#DIV/0!":
                sheet.row(at).set_cell_error(column, value)
            elif value is not None:
                sheet.write(at, column, value, *[dated] * isinstance(value, date))
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def ods(rows):
    book, sheet = OpenDocumentSpreadsheet(), table.Table(name="Sheet1")
    for values in rows:
        sheet.addElement(row := table.TableRow())
        for value in values:
            row.addElement(_ods_cell(value))
    book.spreadsheet.addElement(sheet)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _ods_cell(value):
    if isinstance(value, bool):
        return table.TableCell(valuetype="boolean", booleanvalue=str(value).lower())
    if isinstance(value, date | datetime):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    if value is None or not isinstance(value, str):
        return table.TableCell(**{} if value is None else {"valuetype": "float", "value": value})
    if value.startswith("="):
        return table.TableCell(formula=f"of:{value}")
    cell = table.TableCell(valuetype="string")
    if value == "#DIV/0!":  # As LibreOffice writes an error.
        extension = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
        cell.setAttrNS(extension, "value-type", "error")
        cell.setAttribute("stringvalue", "")
    for line in value.split("\n"):
        cell.addElement(text.P(text=line))
    return cell


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def edited(package, part, old, new):
    """A zipped workbook, with a replacement in one of its parts."""
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in files[part]
    return zipped(files | {part: files[part].replace(old.encode(), new.encode())})
