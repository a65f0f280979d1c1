"""Where the benchmarks find each corpus inside the data folder."""

import tarfile

TEXT_CORPORA = {"atis": ("atis/bio", "en"), "snips": ("snips", "en"), "massive-fr": ("massive-fr", "fr")}


def unpack(folder, split, scratch):
    """The folder of SLF files that `folder/split.tar.xz` holds."""
    target = scratch / folder.name
    if not (target / split).exists():
        with tarfile.open(folder / f"{split}.tar.xz") as archive:
            archive.extractall(target, filter="data")
    return target / split
