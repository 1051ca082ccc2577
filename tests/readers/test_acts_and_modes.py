"""What a table of links says about its two modes, and about which links were made together."""

import pandas as pd
import pytest

from fetaflow import FetaflowError, prepare
from fetaflow.readers import as_events, read, write_events


@pytest.mark.parametrize(
    "text",
    [
        "% bip unweighted\n% 2 2 2\n1 2 1 5\n3 2 1 6\n",
        "user,item,time\n1,2,5\n3,2,6\n",
        "time,Item ID,user_id\n5,2,1\n6,2,3\n",
        "userId,movieId,rating,timestamp\n1,2,4.5,5\n3,2,1,6\n",
        "user\tpage\tts\tcomment\n1\t2\t5\tx\n3\t2\t6\ty\n",
        "product;customer;day\n2;1;5\n2;3;6\n",
        "u,i,ts\n1,2,5\n3,2,6\n",
    ],
)
def test_two_modes_go_from_the_first_kind_to_the_second(save, text):
    events = read(save(text))
    assert events.to_numpy().tolist() == [["1", "2", 5], ["3", "2", 6]]
    assert events.attrs["reading"]["how"]["modes"] == "two"


@pytest.mark.parametrize(
    "header",
    ["user,friend,weight", "user1,user2,item", "user,replied,page", "from,to,item", "i,j,weight"],
)
def test_a_link_between_users_has_one_mode_whatever_else_is_listed(save, header):
    events = read(save(f"{header},time\na,b,7,1\nb,a,8,2\na,c,7,3\n"))
    assert (events["source"].tolist(), events["target"].tolist()) == (list("aba"), list("bac"))
    assert "modes" not in events.attrs["reading"]["how"]


@pytest.mark.parametrize("name", ["group", "Message-ID", "msg_id", "mail_id", "email_id"])
@pytest.mark.parametrize("ends", ["from,to", "x,y"])
def test_a_messages_id_marks_its_links_beside_other_columns(save, name, ends):
    events = read(save(f"{name},{ends},time,size\nm1,a,b,1,9\nm1,a,c,1,9\nm2,a,d,1,3\nm3,b,a,2,4\n"))
    assert events["group"].tolist() == ["m1", "m1", "m2", "m3"]
    assert events["target"].tolist() == list("bcda")


def test_links_without_an_id_share_no_act(tmp_path):
    (tmp_path / "mail.csv").write_text("from,to,time,msg_id\na,b,1,7\na,c,1,7\nb,c,1,\nb,d,1,\n")
    assert prepare(read(tmp_path / "mail.csv"), ties="file").act_starts.tolist() == [True, False, True, True]


@pytest.mark.parametrize("times", [range(40), [2001] * 20 + [2002] * 20, None])
def test_a_category_marks_no_acts_unless_it_is_asked_for(times):
    links = pd.DataFrame({"source": range(40), "target": range(1, 41), "group": ["work", "home"] * 20})
    links = links.assign(time=times) if times else links
    assert "group" not in read(links)
    assert "group" in as_events(read(links, columns={"group": "group"}))


def test_a_group_can_be_a_links_end(rows):
    assert rows("person,group,time\na,g,1\nb,g,1\n") == [("a", "g", 1), ("b", "g", 1)]


def test_fetas_list_refuses_groups(tmp_path):
    events = read(pd.DataFrame({"members": ["a;b;c"], "time": [1]}), kind="groups")
    with pytest.raises(FetaflowError, match=r"links were made together\. Write CSV"):
        write_events(events, tmp_path / "teams.dat")


@pytest.mark.parametrize(
    ("header", "given", "directed"),
    [
        ("citing,cited", {}, True),
        ("Citing paper ID,Cited paper ID", {}, True),
        ("paper,references", {}, True),
        ("citing,references", {}, True),
        ("citing,cited", {"directed": False}, False),
        ("source,target", {}, False),
    ],
)
def test_citations_are_directed_unless_told_otherwise(save, header, given, directed):
    events = read(save(f"{header},year\nb,a,2001\nc,b,2002\nd,a,2003\n"))
    assert prepare(events, **given).directed == directed
