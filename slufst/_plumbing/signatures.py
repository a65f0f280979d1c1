"""Files that slufst does not read, known by their openings, so that a message can name them."""

import re

from slufst.errors import InputError

_CONTAINERS = (
    (rb"PK\x03\x04.{26}manifest\.json", "this is a slufst model; give it to --model"),
    (
        rb"PK\x03\x04.*(\[Content_Types\]|docProps/|xl/|_rels/|opendocument)|\xd0\xcf\x11\xe0",
        "this is an Excel workbook or another office document; save it as CSV or plain text",
    ),
    (
        rb"PK\x03\x04|\xfd7zXZ\0|BZh\d1AY&SY|\x28\xb5\x2f\xfd|.{257}ustar(\0|  \0)",
        "this is a zip, tar, xz, bzip2 or zstd file; unpack it first",
    ),
    (rb"\x93NUMPY", "these are CTC posteriors, which are read from a .npy file with --tokens or read_posteriors"),
    (rb"%PDF-|\{\\rtf\d", "this is a PDF or RTF document; save it as plain text"),
    (rb"RIFF....WAVE|fLaC", "this is a recording, which slufst decode takes if it ends in .wav or .flac"),
)
_XML_PROLOGUE = r"(?:<[?!][^>]*+>\s*+)*+"
_YAML_PROLOGUE = r"(?:(?:#[^\n]*+|---|version: [^\n]*+)\s*+)*+"
_DOCUMENTS = (
    (_XML_PROLOGUE + r"<grammar[\s>](?=[^>]*+>\s*+<)|#ABNF", "an SRGS grammar", "; write its rules as JSGF"),
    (_XML_PROLOGUE + r"<result\b[^>]*+>\s*+<interpretation", "NLSML (XML)", "; have the recogniser write JSON"),
    (r"<\?xml|<!(?i:doctype)|<html|<[\w:]++\s++[\w:]++=[\"']|<\w++>[ \r]*+\n\s*+<\w++[ >].*</", "XML or HTML", ""),
    (
        _YAML_PROLOGUE + r"(nlu:[ \r]*+\n|- intent: )",
        "Rasa YAML",
        "; keep its examples, a line each, under headings such as ## intent: book",
    ),
    (_YAML_PROLOGUE + r"(\w++: [^\n]++\n\s*+)*+\w++:[ \t]*+\r?\n\s*?( \w++:\s|- )", "YAML", ""),
    (r'File type = "ooTextFile', "a Praat TextGrid", ""),
)


def refuse_container(data: bytes) -> None:
    """Raise `InputError` if the bytes open an archive, an office document, a model or a recording."""
    for opening, cause in _CONTAINERS:
        if re.match(opening, data[:2048], re.DOTALL):
            raise InputError(cause)


def refuse_document(text: str, wanted: str) -> None:
    """Raise `InputError` if the text opens a document in XML, YAML or the like, where `wanted` is expected."""
    head = text[:4096].lstrip()
    for opening, name, remedy in _DOCUMENTS:
        if re.match(opening, head):
            raise InputError(f"this is {name}, which is not read as {wanted}{remedy}")
