import numpy as np
import pandas as pd
import pytest

from fetaflow import FetaflowError
from fetaflow.readers import read_node_column, read_nodes

NODES = pd.DataFrame(
    {"age": [31.5, np.nan, np.nan], "country": ["NA", None, "UK"]},
    index=pd.Index(["007", "7", "NA"], name="node"),
)


@pytest.mark.parametrize(
    "content",
    [
        "node,age,country\n007,31.5,NA\n7,,\nNA,n/a,UK\n",
        "who,age,country\n007,31.5,NA\n7,NA,\nNA,#N/A,UK\n",
        ",age,country\n007,31.5,NA\n7,,\nNA,,UK\n",
        "age\tcountry\tID\n31.5\tNA\t007\n-\t\t7\nnan\tUK\tNA\n",
        "\ufeffOur people;;\r\n\r\nName;age;country\r\n007;31,5;NA\r\n7;;\r\nNA;N/A;UK\r\n;;\r\n",
        "# a comment\nnode, age, country,\n007, 31.5, NA,\n7, , ,\nNA, null, UK,\n",
    ],
)
def test_a_table_as_people_save_it(save, content):
    pd.testing.assert_frame_equal(read_nodes(save(content, "nodes.csv")), NODES)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
@pytest.mark.parametrize("index", ["node", None])
def test_other_formats(tmp_path, suffix, index):
    path, nodes = tmp_path / f"nodes.{suffix}", NODES.rename_axis(index)
    nodes.to_excel(path) if suffix == "xlsx" else nodes.to_parquet(path)
    pd.testing.assert_frame_equal(read_nodes(path), NODES)


@pytest.mark.parametrize(
    "frame",
    [
        NODES,
        NODES.rename_axis(None),
        NODES.reset_index(),
        NODES.reset_index(names="who"),
        NODES.reset_index(names="id")[["age", "country", "id"]].set_axis([4, 9, 2]),
    ],
)
def test_a_frame_names_its_nodes_in_a_column_or_its_index(frame):
    pd.testing.assert_frame_equal(read_nodes(frame), NODES)


def test_numbered_nodes_and_names_beside_ids():
    assert read_nodes(pd.DataFrame({"x": [0.5, 2.0], "y": [1, 2]}))["x"].to_dict() == {"0": 0.5, "1": 2.0}
    assert read_nodes(pd.DataFrame({"x": [5, 2], "y": [1, 2]}, [8, 3]))["x"].to_dict() == {"8": 5, "3": 2}
    assert read_nodes(pd.DataFrame({"name": ["Ann"], "id": [4]}))["name"].to_dict() == {"4": "Ann"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,0.5\nb,0.7\n", "needs a header"),
        ("a,UK\nb,FR\nc,UK\n", "needs a header"),
        ("node,x\na,1\na,2\n", "line 3.*earlier row"),
        ("node,x\na,1\n,2\n", "line 3.*name is missing"),
        ("node,x,x\na,1,2\n", "two columns named 'x'"),
    ],
)
def test_a_bad_table_is_refused(save, content, message):
    with pytest.raises(FetaflowError, match=message):
        read_nodes(save(content))


@pytest.mark.parametrize(
    "content",
    [
        "a 0.5\nb 2\n",
        "a;0,5\nb;2\n",
        "node,Fitness\na,0.5\nb,2\n",
        "who,eta\na,0.5\nb,2\n",
        "Our people\nnode,fitness\na,0.5\nb,2\n",
        "age,fitness,id\n1,0.5,a\n1,2,b\n",
    ],
)
def test_one_column_by_name(save, content):
    assert read_node_column(save(content), "fitness").to_dict() == {"a": 0.5, "b": 2.0}


@pytest.mark.parametrize("content", ["0.5\n2\n", "fitness\n0.5\n2\n", "# drawn\neta\n0.5\n2"])
def test_one_value_a_line(save, content):
    values = read_node_column(save(content), "fitness")
    assert isinstance(values, np.ndarray)
    assert values.tolist() == [0.5, 2.0]


def test_a_missing_column_names_the_others(save):
    with pytest.raises(FetaflowError, match="Did you mean 'fitnes'"):
        read_node_column(save("node,age,fitnes\na,1,2\n"), "fitness")
