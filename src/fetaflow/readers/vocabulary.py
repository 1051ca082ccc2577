"""What people call their columns."""

import re
from collections.abc import Sequence

_NODE = r"(node|vertex|user|person|account|author|paper|addr|address|subreddit|page|asn?|ip)?(id|name|label)?"
_ID = r"(id|key|name|no|number)?"
_WHEN = r"(time|timestamp|date|datetime|year|at|on|ts)"
_UNIT = (
    r"(utc|gmt|unix|epoch|iso|s|secs?|seconds|ms|millis|us|ns|min|(minute|hour|day|week|month|year|step)s?)?"
)
_TARGETS = r"(target|receiver|recipient|friend|neighbou?r|mention|(cited)?ref(erence)?|referencedwork)(id)?s"
_REFERENCES = r"(cited)?ref(erence)?(id)?s|referencedworks"
_START = (
    rf"(start|begin|onset|since|validfrom|formed){_WHEN}?{_UNIT}|(time|date|year)(from|start)|from{_WHEN}"
)
_END = (
    rf"(end|ended|stop|finish|terminus|until|validto|dissolved|removed|deleted){_WHEN}?{_UNIT}"
    rf"|(time|date|year)(to|end)|to{_WHEN}"
)
_LABEL = r"(edge|link|row)?(id|key|index|label|type)|layer|kind|color|colour|unnamed\d+|indexlevel\d+|"
_SPELLS = r"timeset|(time)?intervals?|timestamps"

# Patterns over a header with its case, spaces and punctuation gone. Of a role's patterns, the first that
# matches any column decides, so `timestamp` beats `year`.
_PATTERNS = {
    "source": [
        rf"(source|src|from){_NODE}|(node|id)(source|src|from)|start(id|node|vertex)",
        rf"(sender|origin|citing|caller|follower|rater|ego){_NODE}|u|i",
    ],
    "target": [
        rf"(target|tgt|trg|dst|dest|destination|to){_NODE}|(node|id)(target|dst|to)|end(id|node|vertex)",
        rf"(receiver|recipient|cited|callee|followee|followed|ratee|alter|friend){_NODE}|v|j",
        _TARGETS,
    ],
    "targets": [_TARGETS],
    "citing": [rf"citing{_NODE}"],
    "cited": [rf"cited{_NODE}|{_REFERENCES}"],
    "time": [
        rf"(unix|epoch|event|edge|link)?(time|timestamp|datetime|ts|date|epoch|t|when){_UNIT}"
        rf"|first(seen|sighting|observed)?{_WHEN}?|{_SPELLS}",
        rf"(created?|creation|sent|posted|published|publication|pub|added|visit|visited){_WHEN}?{_UNIT}|{_START}",
        r"years?|yr|py|(time)?step|day|week|month|period|round|tick|wave|snapshot",
    ],
    "spells": [_SPELLS],
    "start": [_START],
    "end": [_END],
    # When a node comes and goes.
    "enter": [rf"{_WHEN}?(enters?|entered|entry|from|joins?|joined|arrival|arrived|hired?){_WHEN}?|{_START}"],
    "leave": [rf"{_WHEN}?(leaves?|left|exit|exited|to|departure|departed){_WHEN}?|{_END}"],
    "label": [_LABEL],
    "source_date": [r"(source|citing)(date|year)"],
    "target_date": [r"(target|cited)(date|year)"],
    "last_seen": [rf"last(seen|sighting|observed)?{_WHEN}?"],
    "action": [r"action|operation|op|change|event|(event|change|action)type|type|status"],
    # What goldfish and others call a change in a link's weight or state.
    "increment": [r"increment|replace|delta|change|action|operation|op"],
    "group": [
        rf"(group|paper|article|publication|pub|work|doc|document|movie|film|project|team|event|meeting){_ID}",
        r"(paper)?doi|pmid|eid|arxivid",
        r"(paper)?title|id",
    ],
    "members": [r".*(authors|authornames|authorlist)|members|names|participants|people|cast|inventors|au"],
    "references": [_TARGETS + "|cr"],
    "cited_works": [_REFERENCES],
    "paper": [rf"(paper|article|publication|work|doc|document|patent|citing|source){_ID}|id", r"doi"],
    "member": [rf"(author|member|person|participant|actor|inventor|user){_ID}|name"],
    "position": [r"(author)?(position|order|rank|seq|sequence)"],
    "user": [rf"(user|visitor|customer|client|person){_ID}|uid", rf"session{_ID}|ip"],
    "item": [rf"(item|page|photo|picture|image|product|movie|video|article|venue|place){_ID}|url|path"],
    # The two kinds of node in a table of two modes.
    "first_mode": [
        r"(user|visitor|customer|client|person|reviewer|editor|buyer|shopper|listener|viewer|reader|student"
        rf"|author|actor|member|investor|developer|patient|director|inventor|employee|player){_ID}|uid"
    ],
    "second_mode": [
        r"(item|page|photo|picture|image|product|movie|film|video|article|paper|book|song|track|artist|game"
        r"|venue|place|business|course|tag|hashtag|subreddit|repo|repository|project|patent|thread"
        r"|question|forum|channel|app|restaurant|hotel|store|shop|org|organi[sz]ation|company|firm|startup"
        rf"|board|committee|club|school|hospital){_ID}|url|asin|sku|iid|(stock|item|product)code"
    ],
    # In a table of links, what the links of one act share.
    "act": [rf"group{_ID}|(message|msg|e?mail|sms|tweet|act|paper|team|meeting)(id|key|no|number|uuid)|mid"],
    "node": [r"(node|vertex)(id|name|label)?", r"id", r"name|indexlevel0"],
    # Known to be neither a node nor a time.
    "other": [
        r".*(weight|rating|score|count|amount|duration|length|distance|similarity|strength|price|cost)s?"
        r"|w|n|sign|stars|qty|quantity|idx|.+label|.*features?|value|trust|freq|frequency|capacity|volume|size|bytes|prob|probability|correlation"
        rf"|{_LABEL}"
    ],
}
_COMPILED = {role: [re.compile(pattern) for pattern in patterns] for role, patterns in _PATTERNS.items()}
_ANY_ROLE = re.compile("|".join(pattern for patterns in _PATTERNS.values() for pattern in patterns))
_FIRST_END = re.compile(r"(.+)1(id|name|sym|symbol|code|label)?|(.{2,})a(id)?")

# What spreadsheets, databases and pandas write where a value is missing.
NEVER_A_NAME = ["NULL", "\\N", "NaN", "NaT", "<NA>", "N/A", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?"]
NEVER_A_NAME += ["#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", "(blank)"]
# The same in lower case, with the words that could also be somebody's name.
NO_VALUE = (*map(str.lower, NEVER_A_NAME), "", "na", "n.a.", "none", "missing", "unknown", "undefined")
NO_VALUE += ("-", "--", ".", "?")
# What sites and surveys write for a person whom they can't name.
NOBODY = ("anonymous", "[deleted]", "[removed]", "[unknown]", "(unknown)", "(none)", "(null)", "<unknown>")


def plain(name: object) -> str:
    """A column's name as it is compared.

    >>> plain(" From_Node ID")
    'fromnodeid'
    """
    return re.sub(r"[\W_]+", "", str(name).casefold())


def columns_named(role: str, header: Sequence[str], among: Sequence[int] | None = None) -> list[int]:
    """The columns whose names best say that they have `role`."""
    names = {index: plain(header[index]) for index in (range(len(header)) if among is None else among)}
    for pattern in _COMPILED[role]:
        if found := [index for index, name in names.items() if pattern.fullmatch(name)]:
            return found
    return []


def mode_columns(header: Sequence[str], among: Sequence[int]) -> tuple[int, int] | None:
    """The columns of the two kinds of node, if the names say that there are two.

    >>> mode_columns(["movieId", "userId", "rating"], [0, 1, 2]), mode_columns(["u", "i"], [0, 1])
    ((1, 0), (0, 1))
    """
    first, second = (columns_named(role, header, among) for role in ("first_mode", "second_mode"))
    if not first and not second:  # as in the data sets of recommenders
        first, second = ([index for index in among if plain(header[index]) == name] for name in "ui")
    return (first[0], second[0]) if len(first) == len(second) == 1 else None


def twin_columns(header: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs such as `node1` and `node2`, or `user_a` and `user_b`."""
    names = [plain(name) for name in header]
    places = {name: index for index, name in reversed(list(enumerate(names)))}
    pairs = []
    for index, name in enumerate(names):
        if match := _FIRST_END.fullmatch(name):
            twin = f"{match[1]}2{match[2] or ''}" if match[1] else f"{match[3]}b{match[4] or ''}"
            if twin in places:
                pairs.append((index, places[twin]))
    if {"tail", "head"} <= places.keys():  # Which of them is the source differs, but it is listed first.
        first, second = sorted((places["tail"], places["head"]))
        pairs.append((first, second))
    return pairs


def numbered_columns(header: Sequence[str], *roles: str) -> list[int]:
    """Columns such as `author1, author2, ...`, whose name without its number says one of the roles.

    >>> numbered_columns(["Author 2", "Author 1", "year", "x1", "x2"], "member")
    [1, 0]
    """
    runs: dict[str, dict[int, int]] = {}
    for index, name in enumerate(header):
        if match := re.fullmatch(r"(\D{2,})(\d{1,4})(\D*)", plain(name)):
            runs.setdefault(match[1] + match[3], {})[int(match[2])] = index
    for stem, run in runs.items():
        if len(run) > 1 and any(columns_named(role, [stem, stem + "s"]) for role in roles):
            return [run[number] for number in sorted(run)]
    return []


def known_names(cells: Sequence[str]) -> list[str]:
    """The cells that are usual names for a column."""
    twins = {index for pair in twin_columns(cells) for index in pair}
    return [
        cell
        for index, (cell, name) in enumerate(zip(cells, map(plain, cells), strict=True))
        if name and (index in twins or _ANY_ROLE.fullmatch(name))
    ]
