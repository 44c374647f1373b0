"""A tiny Wikipedia as SQL dumps, in every layout that Wikimedia has published."""

import gzip
import re

NUMBER, TEXT = "int(8) NOT NULL", "varbinary(255) NOT NULL"
ODD = 'It\'s_\\_a_),(_"trap";_é'
# id, namespace, title, is a redirect
PAGES = [
    (1, 0, "Dune", 0), (2, 0, "Frank_Herbert", 0), (3, 0, "NULL", 0), (4, 0, ODD, 0), (5, 0, "Mercury", 0),
    (6, 0, "Herbert", 1), (7, 0, "F._Herbert", 1), (8, 0, "Loop", 1), (9, 0, "Pool", 1), (10, 0, "Abroad", 1),
    (11, 0, "Broken", 1), (12, 1, "Dune", 0), (13, 14, "Novels", 0), (14, 14, "Stubs", 0),
    (15, 14, "Books", 0),
]  # fmt: skip
REDIRECTS = [
    (6, 0, "Frank_Herbert", "", None), (7, 0, "Herbert", None, "Name"), (8, 0, "Pool", "", ""),
    (9, 0, "Loop", "", ""), (10, 0, "Dune", "fr", ""), (11, 0, "Nowhere", "", "Plot"),
]  # fmt: skip
PROPERTIES = [
    (1, "wikibase_item", "Q190192"), (5, "disambiguation", ""), (14, "hiddencat", ""),
    (12, "templatedata", b"\x1f\x8b\0\xff\n\r\x1a'\\"),
]  # fmt: skip
LINKS = [
    (1, 0, "F._Herbert"), (1, 0, "Frank_Herbert"), (1, 0, "NULL"), (1, 0, "Red_link"), (1, 0, "Loop"),
    (2, 0, "Herbert"), (2, 0, "Abroad"), (2, 1, "Dune"), (3, 0, ODD), (4, 0, "Dune"), (6, 0, "Mercury"),
    (12, 0, "Mercury"), (99, 0, "Dune"),
]  # fmt: skip
MEMBERSHIPS = [(1, "Novels"), (1, "Stubs"), (2, "No_page"), (13, "Books"), (12, "Talk_pages")]
_TARGETS = sorted({link[1:] for link in LINKS} | {(14, name) for _, name in MEMBERSHIPS})
_ESCAPES = {b"\0": b"0", b"\n": b"n", b"\r": b"r", b"\x1a": b"Z"}


def tables(*, ids=True, titles=False, first_id=100):
    """`{table: (columns, rows)}`. With both `ids` and `titles`, each link has only one of the two."""
    target = {key: first_id + number for number, key in enumerate(_TARGETS)}

    def pointing(columns, id_column, title_column, rows):
        made = []
        for number, (others, key) in enumerate(rows):
            by_id = ids and (number % 2 or not titles)
            made.append(
                (*others, *[target[key] if by_id else None] * ids, *["" if by_id else key[1]] * titles)
            )
        return columns | ({id_column: "bigint(20)" if titles else "bigint(20) NOT NULL"} if ids else {}) | (
            {title_column: TEXT} if titles else {}
        ), made

    links = [
        ((page, namespace) if titles else (page,), (namespace, title)) for page, namespace, title in LINKS
    ]
    link_columns = {"pl_from": NUMBER} | ({"pl_namespace": NUMBER} if titles else {})
    found = {
        "page": (
            {"page_id": NUMBER, "page_namespace": NUMBER, "page_title": TEXT, "page_is_redirect": NUMBER},
            PAGES,
        ),
        "redirect": (
            {"rd_from": NUMBER, "rd_namespace": NUMBER, "rd_title": TEXT, "rd_interwiki": "varbinary(32)"}
            | {"rd_fragment": "varbinary(255)"},
            REDIRECTS,
        ),
        "page_props": ({"pp_page": NUMBER, "pp_propname": TEXT, "pp_value": "blob NOT NULL"}, PROPERTIES),
        "pagelinks": pointing(link_columns, "pl_target_id", "pl_title", links),
        "categorylinks": pointing(
            {"cl_from": NUMBER, "cl_sortkey": TEXT, "cl_type": "enum('page','subcat','file') NOT NULL"},
            "cl_target_id",
            "cl_to",
            [((page, b"HALF \xc3", "page"), (14, name)) for page, name in MEMBERSHIPS],
        ),
    }
    if ids:
        columns = {"lt_id": "bigint(20) NOT NULL", "lt_namespace": NUMBER, "lt_title": TEXT}
        found["linktarget"] = columns, [(number, *key) for key, number in reversed(target.items())]
    return found


def sql(table, columns, rows, *, row_per_line=False, rows_per_insert=4):
    definitions = ",\n".join(f"  `{name}` {kind}" for name, kind in columns.items())
    text = f"CREATE TABLE `{table}` (\n{definitions}\n) ENGINE=InnoDB DEFAULT CHARSET=binary;\n".encode()
    after_values, between = (b"\n", b",\n") if row_per_line else (b" ", b",")
    for start in range(0, len(rows), rows_per_insert):
        values = (b"(%s)" % b",".join(map(_literal, row)) for row in rows[start : start + rows_per_insert])
        text += b"INSERT INTO `%s` VALUES%s%s;\n" % (table.encode(), after_values, between.join(values))
    return text + b"\n-- Dump completed on 2026-09-01 12:00:00\n"


def _literal(value):
    if value is None or isinstance(value, int):
        return b"NULL" if value is None else b"%d" % value
    raw = value.encode() if isinstance(value, str) else value
    return b"'%s'" % re.sub(rb"""[\0\n\r\x1a\\'"]""", lambda c: b"\\" + _ESCAPES.get(c[0], c[0]), raw)


def write_dump(folder, found, *, gzipped=False, row_per_line=False):
    folder.mkdir(exist_ok=True)
    for table, (columns, rows) in found.items():
        text = sql(table, columns, rows, row_per_line=row_per_line)
        path = folder / f"dewiki-20260901-{table}.sql{'.gz' * gzipped}"
        path.write_bytes(gzip.compress(text) if gzipped else text)
    return folder
