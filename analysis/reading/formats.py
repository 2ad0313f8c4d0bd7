"""What a file is, by how it starts."""

import re

from pcascope.analysis.notices import InputError

_READ = {
    "parquet": rb"PAR1\x15",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Feather": rb"ARROW1\0|FEA1",
    "SPSS": rb"\$FL[23]@",
    "portable SPSS": rb".{40}ASCII SPSS PORT FILE",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "R": rb"X\n\0\0\0[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n|RD[XA][23]\r?\n",
    "ARFF": rb"(?i:(\s*+%[^\n]*+)*+\s*@relation\s)",
}
_NOT_READ = {
    "a TPS file of landmarks": rb"(?i:\s*LM3?=\s*\d+\s)",
    "an HDF5 file (such as h5ad, loom or NetCDF 4)": rb"\x89HDF",
    "a NetCDF file": rb"CDF[\x01\x02\x05]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05][\x95c(\]}]",
    "an SQLite database": rb"SQLite format 3",
    "an Access database": rb".{4}Standard (Jet|ACE) DB",
    "a flow cytometry (FCS) file": rb"FCS\d\.\d {4}",
    "a VCF file of variants": rb"##fileformat=VCF",
    "a PLINK file of genotypes": rb"\x6c\x1b\x01",
    "a FASTA file of sequences": rb">[^\n]*\n[A-Za-z*-]{30}",
    "a JCAMP-DX spectrum": rb"##TITLE=",
    "a Matrix Market file": rb"%%MatrixMarket",
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a",
    "a 7z, RAR, tar or Zstandard archive": rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar|\x28\xb5\x2f\xfd",
}


def format_of(start: bytes) -> str:
    """One of the formats that are read, or "text". Others are refused by name."""
    for name, mark in _READ.items():
        if re.match(mark, start, re.DOTALL):
            return name
    for name, mark in _NOT_READ.items():
        if re.match(mark, start, re.DOTALL):
            raise InputError(
                f"The file is {name}, which PCAscope does not read. Export a table as CSV or Excel."
            )
    return "text"


def gct_layout(start: bytes) -> dict[str, object]:
    """The options that GenePattern's first two lines stand for, if the file has them."""
    found = re.match(rb"#1\.[23]\s+\d+\t\d+(?:\t(\d{1,3})\t(\d{1,3}))?\s", start)
    if not found:
        return {}
    return {
        "separator": "tab",
        "skip_rows": 2,
        "header_rows": 1,
        "observations": "columns",
        "annotation_columns": 1 + int(found[1] or 1),
        "annotation_rows": int(found[2] or 0),
    }
