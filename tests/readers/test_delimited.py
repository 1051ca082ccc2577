import re

import pytest

from fetaflow import FetaflowError

LINKS = [("a", "b", 2001), ("b", "c", 2002), ("c", "d", 2002)]
BODY = "a,b,2001\nb,c,2002\nc,d,2002\n"
CLEAN = "source,target,time\n" + BODY
SAME = {
    "no header": BODY,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no last line end": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": " a   b\t2001 \nb \t c  2002\nc d 2002\n",
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": '"a", "b", 2001\n"b", "c", 2002\n"c" , "d" , "2002"\n',
    "title": "Who wrote to whom, by year\n\n" + CLEAN,
    "padded title": "Letters,,\nExported,2024-01-31,\n,,\n" + CLEAN,
    "title and unknown names": "Letters\nwriter,reader,year\n" + BODY,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("b,c", "\n,,\n  \n,\nb,c") + ",,\n\n",
    "comments": '# a "note\n% 3 4\n' + CLEAN.replace("b,c", "# x,y,2001\nb,c") + "#end",
    "commented header": "#time from to\n2001 a b\n2002 b c\n2002 c d\n",
    "last separator": CLEAN.replace("\n", ",\n"),
    "pandas index": ",source,target,time\n0,a,b,2001\n1,b,c,2002\n2,c,d,2002\n",
    "numbered rows": "#,source,target,time\n1,a,b,2001\n2,b,c,2002\n3,c,d,2002\n",
    "R table": '"from" "to" "year"\n"1" "a" "b" 2001\n"2" "b" "c" 2002\n"3" "c" "d" 2002\n',
    "note on two lines": 'from,to,time,note\na,b,2001,"x\n# y"\nb,c,2002,\nc,d,2002,z\n',
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(rows, text):
    assert rows(text) == LINKS


def test_names_come_back_as_typed(rows):
    names = ["007", "7", "NA", "1e5", "100000", "null", "1234567890123456789", "1234567890123456788", "C#"]
    assert rows("".join(f"{name} 7.0\n" for name in names)) == [(name, "7.0") for name in names]


@pytest.mark.parametrize("separator", [",", " ", "\t", ";"])
def test_quoted_names_keep_spaces_and_commas(rows, separator):
    text = '"Smith, J."|"Doe,  A."|2001\n"Doe,  A."|"O""Neil"|2002\n'.replace("|", separator)
    assert rows(text) == [("Smith, J.", "Doe,  A.", 2001), ("Doe,  A.", 'O"Neil', 2002)]


def test_numbered_names_are_not_a_header(rows):
    assert rows("user1,user2\nuser3,user4\n") == [("user1", "user2"), ("user3", "user4")]
    assert rows("user1,user2\nann,bob\n") == [("ann", "bob")]


def test_accents_match_however_they_are_stored(rows):
    assert rows("Zoe\u0308,b\nZo\u00eb,c\n") == [("Zoë", "b"), ("Zoë", "c")]


def test_hashtags_are_names_and_not_comments(rows):
    assert rows("#ai #ml\n#ml #stats\n") == [("#ai", "#ml"), ("#ml", "#stats")]
    assert rows("# tags\nann,#ml\n#ml,bob\nbob,cy\n") == [("ann", "#ml"), ("#ml", "bob"), ("bob", "cy")]


def test_a_line_that_may_be_a_comment_or_a_row_needs_the_setting(rows):
    text = CLEAN + "#d,e,2003\n"
    with pytest.raises(FetaflowError, match=r"line 5.*comments="):
        rows(text)
    assert rows(text, comments="#") == LINKS
    assert rows(text, comments="") == [*LINKS, ("#d", "e", 2003)]


def test_matrix_market_sizes_are_not_a_link(rows):
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n% note\n3 3 2\n2 1\n3 2\n"
    assert rows(text, "graph.mtx") == [("2", "1"), ("3", "2")]


def test_layout_options(rows):
    assert rows("9 9\na:b\nb:c\n", skip_rows=1, separator=":") == [("a", "b"), ("b", "c")]
    assert rows("left,right\na,b\n", header=True) == [("a", "b")]
    assert rows("from,to\na,b\n", header=False) == [("from", "to"), ("a", "b")]
    assert rows("é,b\n".encode("cp1252"), encoding="cp1252") == [("é", "b")]
    assert rows(CLEAN.encode("utf-16"), encoding="utf-16") == LINKS


@pytest.mark.parametrize(
    "bad", ["x,y", "x", "x,y,2003,4", "x,,2003", "x,y,", "x,y,soon", "x,y,nan", '"x,y,2003']
)
@pytest.mark.parametrize("before", [1, 300])
def test_a_bad_row_is_reported_with_its_line_and_text(rows, bad, before):
    text = "# note\nsource,target,time\n\n" + BODY * before + f"# note\n{bad}\n" + BODY
    with pytest.raises(FetaflowError, match=re.escape(f"line {5 + 3 * before} ({bad!r})")):
        rows(text)


@pytest.mark.parametrize("first", ["a", "a,b", "a,b,soon"])
def test_a_bad_first_row_is_not_taken_for_a_title_or_header(rows, first):
    with pytest.raises(FetaflowError, match="line 1 "):
        rows(f"{first}\n{BODY}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("# only\n\n", "no rows"),
        ("source,target\n", "no rows"),
        ("a\nb\n", "one column"),
        ("from,to,year\na,b,\n", "line 2.*time is missing"),
        ("from,to\na,b\nfrom,to\nb,c\n", "line 3.*header comes again"),
        ('from,to\na,"b\nb,c\nc,d\n', "line 2.*quotes"),
        ("u v t\na b 1082008561\nb c 1082008562\nc d 1082008563\nd e 10820", "line 5.*cut short"),
        ("a,b\né,c\n".encode("cp1252"), "line 2.*encoding"),
        (CLEAN.encode("utf-16-le"), "encoding"),
        ("<!DOCTYPE html>\n<p>Not found</p>", "HTML"),
    ],
)
def test_a_malformed_file_gets_a_message(rows, content, message):
    with pytest.raises(FetaflowError, match=message):
        rows(content)
