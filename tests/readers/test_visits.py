from fetaflow.readers import read

HEADER = "time,user,photo\n"
VISITS = ["30,u,c", "10,u,a", "20,u,b", "15,v,x", "25,v,a", "25,v,y", "500,u,d", "510,u,d"]


def test_consecutive_items_are_linked_whatever_the_row_order(rows):
    expected = [
        ("a", "b", 20),
        ("a", "y", 25),
        ("b", "c", 30),
        ("c", "d", 500),
        ("d", "d", 510),
        ("x", "a", 25),
    ]
    for step in (1, -1):
        assert sorted(rows(HEADER + "\n".join(VISITS[::step]), kind="visits")) == expected


def test_a_longer_pause_starts_a_session(save):
    events = read(save(HEADER + "\n".join(VISITS)), kind="visits", session_gap=10)
    assert sorted(events["time"]) == [20, 25, 25, 30, 510]
    assert events.attrs["reading"]["dropped"] == {"first visit of a session": 3}


def test_a_gap_in_minutes_and_a_log_without_times(rows):
    log = "u a 2020-01-01T10:00\nu b 2020-01-01T10:30\nu c 2020-01-01T11:01\n"
    assert [row[:2] for row in rows(log, kind="visits", session_gap="30 minutes")] == [("a", "b")]
    assert rows("u z\nv x\nv y\nu a\n", kind="visits") == [("x", "y"), ("z", "a")]
