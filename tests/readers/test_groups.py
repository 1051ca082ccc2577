from itertools import combinations

import pandas as pd
import pytest

from fetaflow import FetaflowError
from fetaflow.readers import read
from fetaflow.readers.people import initial_and_surname

PAPERS = ["p1,2002,c; a;b;", "p2,2001,d;a;d", "p3,2001,e", "p4,2003,"]
HEADER = "Title,Year,Authors\n"


def test_a_row_per_paper(save):
    events = read(save(HEADER + "\n".join(PAPERS)), kind="groups")
    assert events.to_numpy()[:, :3].tolist() == [
        ["c", "a", 2002],
        ["c", "b", 2002],
        ["a", "b", 2002],
        ["d", "a", 2001],
    ]
    assert events.groupby("group", sort=False).size().tolist() == [3, 1]
    assert events.attrs["reading"]["dropped"] == {"group of fewer than two": 2}


def test_row_order_changes_nothing(rows):
    long = ["p,c,2002", "q,a,2002", "p,a,2002", "q,d,2002", "p,b,2002"]
    for header, lines in ((HEADER, [*PAPERS, "p5,2001,x;y"]), ("paper_id,author,year\n", long)):
        forward, backward = (rows(header + "\n".join(lines[::step]), kind="groups") for step in (1, -1))
        assert sorted(forward) == sorted(backward)


def test_a_row_per_author_goes_by_name_or_by_position(rows):
    text = "paper,author,year,{}\np,c,2002,1\np,a,2002,10\np,b,2002,2\n"
    assert [row[0] + row[1] for row in rows(text.format("x"), kind="groups")] == ["ab", "ac", "bc"]
    assert [row[0] + row[1] for row in rows(text.format("position"), kind="groups")] == ["cb", "ca", "ba"]
    with pytest.raises(FetaflowError, match=r"line 5.*another time"):
        rows(text.format("x") + "p,d,2003,3\n", kind="groups")


def test_cliques_equal_all_pairs():
    teams = [[f"m{(7 * team + place) % 23}" for place in range(team % 9)] for team in range(40)]
    events = read(pd.DataFrame({"members": teams, "time": range(40)}), kind="groups")
    expected = [[*pair, time] for time, team in enumerate(teams) for pair in combinations(team, 2)]
    assert sorted(events.to_numpy()[:, :3].tolist()) == sorted(expected)


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("J. Smith", ["Smith, J.", "John Smith", "J.W. Smith", "SMITH, JOHN", "Smith JW", "John Smith, Jr."]),
        ("J. Lee", ["JOHN LEE", "J. LEE", "Lee J. K.", "Jo Lee (MIT)"]),
        ("E. Muller", ["Émile Müller", "Muller, E", r"\'Emile M{\"u}ller"]),
        ("J. Wijk", ["van Wijk, J.J.", "Jarke van Wijk", "Wijk, J. van"]),
        ("K. Hornbaek", ["Hornbæk, K.", "Kasper Hornbaek"]),
        ("王伟", ["王伟"]),
    ],
)
def test_spellings_of_one_person(key, spellings):
    assert {initial_and_surname(name) for name in spellings} == {key}


def test_name_options(rows):
    text = 'year,authors\n2001,"Smith, J. and Ann Doe and John Smith and others"\n'
    options = {"kind": "groups", "name_separator": " and "}
    assert len(rows(text, **options)) == 3
    assert rows(text, names="initial_surname", **options) == [("J. Smith", "A. Doe", 2001, 0)]
    with pytest.raises(FetaflowError, match="name_separator"):
        rows(text, kind="groups")


def test_a_huge_group_is_refused_or_dropped(save):
    path = save(f"{HEADER}p,2001,a;b\nq,2002,{';'.join(f'n{index}' for index in range(50_000))}\n")
    with pytest.raises(FetaflowError, match=r"line 3.*1,000 members.*max_group_size"):
        read(path, kind="groups")
    events = read(path, kind="groups", max_group_size=2)
    assert len(events) == 1
    assert events.attrs["reading"]["dropped"] == {"group larger than max_group_size": 1}
