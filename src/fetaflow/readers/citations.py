"""Papers and their lists of references, to links from the citing paper to the cited one."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from fetaflow.errors import FetaflowError
from fetaflow.readers import lists
from fetaflow.readers.columns import Roles
from fetaflow.readers.exports import SCOPUS, WEB_OF_SCIENCE, Export, export_of
from fetaflow.readers.node_dates import with_node_dates
from fetaflow.readers.options import Options
from fetaflow.readers.people import ends_in_initials
from fetaflow.readers.records import drop_repeated_records
from fetaflow.readers.spellings import check_names, one_spelling, whole_numbers
from fetaflow.readers.table import Table, as_text, is_blank
from fetaflow.readers.time_columns import take_time_by_content, take_time_by_name
from fetaflow.readers.times import drop_undated, read_times
from fetaflow.readers.vocabulary import plain

_DOI = r"(?i)\bDOI \[?(?:DOI )?(10\.[^\s,\]]+)"
_YEAR = re.compile(r"\((\d{4})[a-z]?\)")


def read_citations(table: Table, options: Options) -> pd.DataFrame:
    """A link for each reference, at the citing paper's time. A cited work need not have a row of its own."""
    if export := export_of(table.header):
        if export.column("references", table.header) is None and not options.columns:
            raise FetaflowError(f"{table.name} is an export of {export.name} without the papers' references.")
        table.declared = {role: export.column(role, table.header) for role in ("references", "time")}
        if (column := export.column("paper", table.header)) is not None:
            table.declared["paper"] = column
        drop_repeated_records(table, export)
    roles = Roles(table, options)
    take_time_by_name(roles)
    roles.take_named("references", "paper")
    column = roles.require("references")
    take_time_by_content(roles)
    roles.require_computed()
    drop_undated(table, roles.columns_of("time"), options)
    times = read_times(table, roles.columns_of("time"), options)
    if export is WEB_OF_SCIENCE:
        papers, cited = _web_of_science(table, export, column, roles)
    elif export is SCOPUS:
        papers, cited = _scopus(table, export, column, roles)
    else:
        check_names(table, {"paper": roles.require("paper")}, replace(options, drop_missing=False))
        cited = lists.side_by_side([lists.names_in(table.columns[column], options.name_separator)])
        names = whole_numbers([as_text(table.names(roles.require("paper"), "paper")), as_text(cited)])
        papers, cited = one_spelling(names, table, options)
    if cited.empty:
        raise FetaflowError(f"{table.name} has no links: {table.label(column)} is empty.")
    rows = cited.index.to_numpy()
    events = pd.DataFrame({"source": papers.array.take(rows), "target": cited, "time": times[rows]})
    # A paper's references are one act.
    events["group"] = np.argsort(np.lexsort((pd.factorize(papers, sort=True)[0], times)))[rows]
    table.how["links"] = "citations"
    table.how["cited works"] = f"{cited.nunique():,}, of which {papers.isin(cited).sum():,} have a row"
    if lone := (~papers.isin(cited) & ~papers.index.isin(rows)).sum():
        table.how["nodes without links, left out"] = str(lone)
    roles.record()
    events = with_node_dates(events, table, options).reset_index(drop=True)
    return table.finish(events, {"no references": len(table) - len(np.unique(rows))})


def _field(table: Table, export: Export, field: str, roles: Roles) -> pd.Series:
    column = export.column(field, table.header)
    if column is None:
        return pd.Series("", range(len(table)), dtype="str")
    if column not in roles.taken():
        roles.found[field] = column
    return as_text(table.columns[column]).fillna("")


def _web_of_science(table: Table, export: Export, column: int, roles: Roles) -> tuple[pd.Series, pd.Series]:
    """A work goes by its DOI, or else as it is cited: `Ray A, 2001, J NETW, V3, P17`."""
    author, year, journal, volume, page, doi, number = (
        _field(table, export, field, roles)
        for field in ("authors", "time", "journal", "volume", "page", "doi", "paper")
    )
    author = author.str.replace(r";.*|,", "", regex=True)
    as_cited = _tidy(author + ", " + year + ", " + journal + ", V" + volume + ", P" + page)
    # Without its journal and page, an author's papers of one year can't be told apart.
    as_cited = as_cited.mask(
        (journal == "") | as_cited.duplicated(keep=False), number.mask(number == "", as_cited)
    )
    listed = lists.split_at(table.columns[column], "; ")  # a DOI may hold a semicolon, but no space
    listed = listed[listed != ""]
    texts = pd.concat([as_cited, _tidy(listed.str.replace(r",? ?DOI .*", "", regex=True))], ignore_index=True)
    dois = pd.concat(
        [doi.mask(doi == ""), listed.str.extract(_DOI, expand=False)], ignore_index=True
    ).str.lower()
    # Some references to a work give its DOI and some don't.
    pairs = pd.DataFrame({"text": texts, "doi": dois}).dropna().drop_duplicates()
    doi_of = pairs.drop_duplicates("text", keep=False).set_index("text")["doi"]
    names = dois.fillna(texts.map(doi_of)).fillna(texts).astype("str")
    return names[: len(table)], names[len(table) :].set_axis(listed.index)


def _tidy(references: pd.Series) -> pd.Series:
    """In capitals, without full stops or an empty volume or page."""
    return (
        references.str.upper()
        .str.replace(".", "")
        .str.removesuffix(", P")
        .str.replace(r", V(,|$)", r"\1", regex=True)
    )


def _scopus(table: Table, export: Export, column: int, roles: Roles) -> tuple[pd.Series, pd.Series]:
    """References are prose. One is a paper of the file if it has that paper's title and year."""
    titles, years, numbers = (_field(table, export, field, roles) for field in ("title", "time", "paper"))
    papers = numbers.mask(numbers == "", titles + " (" + years + ")")
    table.refuse(is_blank(titles) & is_blank(numbers), "the paper has neither a title nor an EID.")
    authors = _field(table, export, "authors", roles).str.extract(r"(\w+)", expand=False).fillna("")
    by_title: dict[tuple[str, str], list[tuple[str, str, str]]] = {}
    for paper, title, year, author in zip(papers, titles, years, authors, strict=True):
        by_title.setdefault((year, plain(title.split(", ")[0])), []).append(
            (paper, plain(title), plain(author))
        )
    first_spelling: dict[str, str] = {}

    def name(reference: str) -> str:
        whole, parts = plain(reference), _YEAR.sub(", ", reference).split(", ")
        for year in _YEAR.findall(reference):
            for part in filter(None, map(plain, parts)):
                for paper, title, author in by_title.get((year, part), ()):
                    if title in whole and author in whole:
                        return paper
        return first_spelling.setdefault(whole, reference)

    listed = lists.split_by(as_text(table.columns[column]), _scopus_references)
    return papers, listed.map({reference: name(reference) for reference in sorted(listed.unique())}).astype(
        "str"
    )


def _scopus_references(cell: str) -> list[str]:
    """Semicolons stand between references and, in later exports, between one's authors too.

    >>> _scopus_references("Ray A.; Lind B., Hubs, J Netw, (2001); Oda C., Ties, (1999)")
    ['Ray A.; Lind B., Hubs, J Netw, (2001)', 'Oda C., Ties, (1999)']
    """
    references, authors = [], ""
    for part in filter(None, map(str.strip, cell.split("; "))):
        if "," not in part and ends_in_initials(part):
            authors += f"{part}; "
        else:
            references.append(authors + part)
            authors = ""
    return references
