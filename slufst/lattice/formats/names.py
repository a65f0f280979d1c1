"""The formats that a user may name, each with the module and function that read it. Binary ones need no name."""

FORMATS = {
    "text": "text:read_plain",
    "json": "json_lines:read_json",
    "csv": "text:read_table",
    "tsv": "text:read_table",
    "kaldi-text": "text:read_kaldi_text",
    "trn": "text:read_trn",
    "conll": "text:read_columns",
    "markup": "text:read_text",
    "slf": "slf:read_slf",
    "fst-text": "arc_text:read_arc_text",
    "plf": "plf:read_plf",
    "sausages": "confusion:read_sausages",
    "mesh": "confusion:read_meshes",
    "scf": "confusion:read_htk_network",
}
