"""Recognises a binary module by its first word, without loading the grammar."""

MAGIC = 0x07230203
BYTE_ORDERS = {MAGIC.to_bytes(4, "little"): "<", MAGIC.to_bytes(4, "big"): ">"}


def is_binary(data: bytes) -> bool:
    return data[:4] in BYTE_ORDERS
