import gzip

import pandas as pd
import pytest

from fetaflow import FetaflowError
from fetaflow.readers import read

TABLE = """route-views>show ip bgp
BGP table version is 5, local router ID is 192.0.2.1
Origin codes: i - IGP, e - EGP, ? - incomplete

   Network          Next Hop            Metric LocPrf Weight Path
*  3.0.0.0          192.0.2.9               77             0 1 2 2 2 3 i
*>                  192.0.2.8                0    100     50 4 3 i
*>i198.51.100.128/25
                    192.0.2.7                              0 1 5 {6,7} ?
*> 2001:db8::/32    2001:db8:aaaa:bbbb:cccc::1         12             0 8 9 e
*> 10.0.0.0/8       0.0.0.0                  0         32768 i
 h 11.0.0.0/8       192.0.2.9                              0 1 66 i
*> 12.0.0.0/8 192.0.2.9 5 100 0 10 11 i

Total number of prefixes 6
"""


@pytest.fixture
def folder(save):
    save("About these files", "days/README.txt")
    save("a b\nb a\nb c\nc c\n", "days/v2-step8.txt")
    save("b a\nc d\n", "days/v2-step9.txt")
    return save(gzip.compress(b"c b\nd c\n"), "days/v2-step10.txt.gz").parent


def changes(events):
    return [" ".join(map(str, row)) for row in events.itertuples(index=False)]


def test_cumulative_gives_first_and_last_sightings(folder):
    expected = ["a b 8 9", "b a 8 9", "b c 8 10", "c c 8 8", "c d 9 10", "c b 10 10", "d c 10 10"]
    for source in (folder, f"{folder}/v2*", sorted(folder.glob("v2*"))):
        events = read(source, kind="snapshots")
        assert changes(events) == expected
    assert events.attrs["reading"]["rows"] == 8
    assert sum(events.attrs["reading"]["dropped"].values()) == 1


def test_removals_take_a_link_as_an_unordered_pair(folder):
    assert changes(read(folder, kind="snapshots", removals=True)) == [
        *("a b 8 add", "b c 8 add"),
        *("b c 9 remove", "c d 9 add"),
        *("a b 10 remove", "c b 10 add"),
    ]


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("as19971108.txt", "1997-11-08"),
        ("oix-full-snapshot-2004-05-31-0200.dat", "2004-05-31 02:00"),
        ("rib.20040531.1400", "2004-05-31 14:00"),
        ("net_2004_05.csv", "2004-05-01"),
    ],
)
def test_the_date_comes_from_the_name(rows, name, moment):
    assert rows("a b\n", name, kind="snapshots")[0][2] == pd.Timestamp(moment)


@pytest.mark.parametrize(
    ("name", "message"), [("notes.txt", "notes.txt.*date"), ("v2-step9.csv", "same date")]
)
def test_a_stray_file_is_refused(folder, save, name, message):
    save("a b\n", f"days/{name}")
    with pytest.raises(FetaflowError, match=message):
        read(folder, kind="snapshots")


def test_bgp_paths_lose_prepending_sets_and_metrics(rows):
    links = [f"{row[0]}-{row[1]}" for row in rows(TABLE, "2004-05-31.txt", kind="snapshots")]
    assert links == ["1-2", "2-3", "4-3", "1-5", "8-9", "10-11"]


def test_a_cut_route_is_a_bad_row(rows):
    with pytest.raises(FetaflowError, match="line 7"):
        rows(TABLE[: TABLE.index("4 3 i") + 3], "2004-05-31.txt", kind="snapshots")


def test_directed_links_come_and_go_apart_from_their_reverses(folder):
    assert changes(read(folder, kind="snapshots", removals=True, directed=True)) == [
        *("a b 8 add", "b a 8 add", "b c 8 add"),
        *("a b 9 remove", "b c 9 remove", "c d 9 add"),
        *("b a 10 remove", "c d 10 remove", "c b 10 add", "d c 10 add"),
    ]
    assert changes(read(folder, kind="snapshots", directed=True))[:3] == ["a b 8 8", "b a 8 9", "b c 8 8"]
