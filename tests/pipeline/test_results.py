from pathlib import Path

import pytest

import fetaflow as ff
from fetaflow.pipeline import cache, results

OUT = Path("out")
FIRST = {"scores.csv": b"1", "figures/a.png": b"a", "report.html": b"first"}
SECOND = {"scores.csv": b"2", "report.html": b"second"}


def publish(key, files):
    cache.save(Path(f"{key}.zip"), cache.Result(files=files))
    results.publish(OUT, key, [f"{key}.zip"])


def contents():
    return {str(p.relative_to(OUT)): p.read_bytes() for p in OUT.rglob("[!.]*") if p.is_file()}


def test_new_results_leave_nothing_of_the_old(here):
    publish("first", FIRST)
    publish("second", SECOND)
    assert contents() == SECOND
    assert not (OUT / "figures").exists()
    assert results.is_current(OUT, "second")
    assert not results.is_current(OUT, "first")


def test_files_of_the_users_own_are_kept(here):
    publish("first", FIRST)
    mine = {"notes.txt": b"mine", "figures/b.png": b"mine", "figures/a.png": b"retouched"}
    for name, data in mine.items():
        (OUT / name).write_bytes(data)
    assert not results.is_current(OUT, "first")
    publish("second", SECOND)
    assert contents() == SECOND | mine


@pytest.mark.parametrize("name", ["scores.csv", "figures/a.png", "figures"])
def test_a_file_in_the_way_stops_everything(here, name):
    (OUT / name).parent.mkdir(parents=True)
    (OUT / name).write_bytes(b"mine")
    with pytest.raises(ff.FetaflowError, match=f"{name} is in the way"):
        publish("first", FIRST)
    assert contents() == {name: b"mine"}


def test_an_edited_result_is_the_users(here):
    publish("first", FIRST)
    (OUT / "scores.csv").write_bytes(b"edited")
    with pytest.raises(ff.FetaflowError, match="is in the way"):
        publish("second", SECOND)
    assert contents() == FIRST | {"scores.csv": b"edited"}


@pytest.mark.parametrize("survivors", range(4))
def test_publishing_that_stops_at_any_file_never_mixes_two_runs_and_is_finished_later(
    here, monkeypatch, survivors
):
    publish("second", SECOND)
    cache.save(Path("first.zip"), cache.Result(files=FIRST))
    allowed, replace = iter(range(survivors)), Path.replace

    def stop_in_time(partial, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(partial, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop_in_time)
        with pytest.raises(KeyboardInterrupt):
            results.publish(OUT, "first", ["first.zip"])
    assert contents().items() < FIRST.items()
    assert not results.is_current(OUT, "first")
    assert not results.is_current(OUT, "second")
    publish("first", FIRST)
    assert contents() == FIRST
