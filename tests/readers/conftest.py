import pytest

from fetaflow.readers import read


@pytest.fixture
def save(tmp_path):
    def save(content, name="edges.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def rows(save):
    """Read a file with this content, as tuples. Columns with no values are left out."""

    def rows(content, name="edges.txt", **options):
        events = read(save(content, name), **options).dropna(axis="columns", how="all")
        return list(events.itertuples(index=False, name=None))

    return rows
