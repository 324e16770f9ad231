"""Writes the files in this folder. They were made with pyarrow 25, which scripts/check-engines.sh installs."""

import base64
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption

IDS = ["ann", "zz-erased@example.com", "anna", None, "annabel", "zz-erased@example.com"]
TABLE = pa.table({
    "id": IDS,
    "note": ["a", "zz-secret-note", "a", None, "", "zz-secret-note"],
    "small": pa.array([-128, 1, 127, None, 0, 1], pa.int8()),
    "unsigned": pa.array([2**64 - 1, 1, 0, None, 2**63, 1], pa.uint64()),
    "big": [-(2**63), 1, 2**63 - 1, None, 2**53 + 1, 1],
    "score": [0.0, 1.0, -0.0, None, float("nan"), 1.0],
    "price": pa.array([Decimal(text) for text in "-0.01 1 99.99 0 5 1".split()], pa.decimal128(24, 2)),
    "time": pa.array([-1, 1, 1_700_000_000_123_456_789, None, 0, 1], pa.timestamp("ns")),
    "is_deleted": [True, False, False, None, True, False],
})


def write(name, table=TABLE, compression="none", **options):
    pq.write_table(table, Path(__file__).with_name(f"{name}.parquet"), compression=compression, **options)


class PlainKeys(encryption.KmsClient):
    def wrap_key(self, key, master_key):
        return base64.b64encode(key)


def encrypted(plaintext_footer):
    settings = encryption.EncryptionConfiguration(
        footer_key="footer", column_keys={"column": ["id"]}, plaintext_footer=plaintext_footer
    )
    factory = encryption.CryptoFactory(lambda _: PlainKeys())
    return factory.file_encryption_properties(encryption.KmsConnectionConfig(), settings)


fields = [field.with_metadata({"PARQUET:field_id": str(10 + index)}) for index, field in enumerate(TABLE.schema)]
write(
    "indexes",
    TABLE.cast(pa.schema(fields)),
    write_page_index=True,
    write_page_checksum=True,
    bloom_filter_options={"id": {"ndv": 10}},
)
write("zstd-int96", compression="zstd", use_deprecated_int96_timestamps=True)
write(
    "delta",
    compression="snappy",
    data_page_version="2.0",
    use_dictionary=False,
    column_encoding={
        "id": "DELTA_BYTE_ARRAY",
        "note": "DELTA_LENGTH_BYTE_ARRAY",
        "small": "DELTA_BINARY_PACKED",
        "big": "DELTA_BINARY_PACKED",
        "score": "BYTE_STREAM_SPLIT",
    },
)
IDS_ONLY = TABLE.select(["id"])
write("lz4", IDS_ONLY, compression="lz4")
write("nested", pa.table({"point": [{"id": "x", "y": 1}] * 6, "tags": [["a", "b"]] * 6, "id": IDS}))
write("encrypted", IDS_ONLY, encryption_properties=encrypted(False))
write("encrypted-column", IDS_ONLY, encryption_properties=encrypted(True))
# 300 MB of values in a few kilobytes.
repeated = pa.DictionaryArray.from_arrays([0] * 300, ["x" * 2**20])
write("expands", pa.table({"id": IDS * 50, "text": repeated}), compression="zstd", store_schema=False)
