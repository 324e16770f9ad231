"""Writes and reads Parquet files for parquet-engines.ts.

write FOLDER: writes files for the people on standard input.
read FILE...: prints each file's schema and rows, with every value in a form that shows all its bits.
"""

import json
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

ROWS_FOR_EACH = 8
TIMES = [0, -1, 1, 1_700_000_000_123, None, 999, -86_400_001, 1_800_000_000_001]
NANOS = [0, -1, 1, 1_700_000_000_123_456_789, None, 999, -86_400_000_000_001, 1_800_000_000_000_000_001]
# Both zeros, the usual NaN, a signalling NaN, a negative NaN with a payload, infinity and the smallest number.
DOUBLES = [0, 1 << 63, 0x7FF8 << 48, 0x7FF0 << 48 | 1, 0xFFF8 << 48 | 0xBEEF, 0x7FF0 << 48, 1, None]
FLOATS = [0, 1 << 31, 0x7FC00000, 0x7F800001, 0xFFC0BEEF, 0x7F800000, 1, None]

FILES = {
    "none": dict(compression="none", write_page_index=True, write_page_checksum=True),
    "none-int96": dict(compression="none", use_deprecated_int96_timestamps=True, use_dictionary=False),
    "snappy-int96": dict(compression="snappy", use_deprecated_int96_timestamps=True),
    "snappy-groups": dict(compression="snappy", row_group_size=ROWS_FOR_EACH),
    "gzip": dict(compression="gzip", data_page_version="2.0"),
    "zstd": dict(compression="zstd", data_page_size=64, write_batch_size=5),
}


def table_of(people):
    def each(value_of, kind):
        return pa.array([value_of(person) for person in people for _ in range(ROWS_FOR_EACH)], kind)

    def cycle(values, kind):
        return pa.array([values[row % len(values)] for row in range(len(people) * ROWS_FOR_EACH)], kind)

    return pa.table({
        "Customer_Id": each(lambda person: person["text"], pa.string()),
        "customer_number": each(lambda person: int(person["number"]), pa.int64()),
        "note": each(lambda person: "note of " + person["text"], pa.string()),
        "label": cycle(["", None, "\ufeffa", "é😀", "z" * 300], pa.string()),
        "big": cycle([-(2**63), 2**63 - 1, 2**53 + 1, None, -1], pa.int64()),
        "small": cycle([-128, 127, None], pa.int8()),
        "unsigned": cycle([0, 2**64 - 1, 2**63, None, 1], pa.uint64()),
        "score": cycle(DOUBLES, pa.uint64()).view(pa.float64()),
        "ratio": cycle(FLOATS, pa.uint32()).view(pa.float32()),
        "price": cycle([Decimal("-0.01"), Decimal("1234567890123456789012.34"), None], pa.decimal128(24, 2)),
        "raw": cycle([b"\xff\xfe", b"", None], pa.binary()),
        "day": cycle([0, -1, 20_000, None], pa.date32()),
        "time_ms": cycle(TIMES, pa.timestamp("ms")),
        "time_us": cycle([None if n is None else n // 1000 for n in NANOS], pa.timestamp("us")),
        "time_ns": cycle(NANOS, pa.timestamp("ns")),
        "is_deleted": cycle([False, False, True, None, False], pa.bool_()),
    })


def exact(column):
    """Floats and times as the integers that hold their bits, and bytes in hex."""
    column = column.combine_chunks()
    if pa.types.is_floating(column.type) or pa.types.is_temporal(column.type):
        column = column.view({16: pa.int16(), 32: pa.int32(), 64: pa.int64()}[column.type.bit_width])
    values = column.to_pylist()
    return [None if value is None else value.hex() if isinstance(value, bytes) else str(value) for value in values]


def read(path):
    file = pq.ParquetFile(path, page_checksum_verification=True)
    table = file.read()
    columns = {name.lower(): exact(table[name]) for name in table.column_names}
    # The first line of a schema's text is its address in memory.
    schema = [str(file.schema).split("\n", 1)[1], str(table.schema), repr(file.metadata.metadata)]
    return {"schema": "\n".join(schema), "rows": [dict(zip(columns, row)) for row in zip(*columns.values())]}


if sys.argv[1] == "write":
    source = table_of(json.load(sys.stdin))
    for file_name, options in FILES.items():
        pq.write_table(source, f"{sys.argv[2]}/pyarrow-{file_name}.parquet", **options)
else:
    json.dump([read(path) for path in sys.argv[2:]], sys.stdout)
