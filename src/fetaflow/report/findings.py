"""What every answer tells beside the rule: its strength, the exponent, and the share of the file used."""

import pandas as pd
from markupsafe import Markup

from fetaflow.report.credit import model_gains
from fetaflow.report.looks import DEGREE
from fetaflow.report.ranking import held_out, ranking
from fetaflow.report.sections.rule import judged, row_of
from fetaflow.report.study import Study
from fetaflow.report.wording import beside, counted, fixed, listed, number, percent

SCORED = ("new", "inner", "remove")


def strength(study: Study, rules: pd.DataFrame) -> str:
    rule, full = row_of(rules, "rule"), row_of(rules, "full")
    c0, by_degree = judged(rule, "c0"), ranking(study)["c0"][DEGREE]
    text = Markup(
        "{} rule makes an observed choice <strong>{} times</strong> as likely as random choice does"
    ).format("On held-out links, this" if held_out(study) else "This", number(c0))
    text += f" (plain preferential attachment: {number(by_degree)})." if by_degree > 0 else "."
    if rule["parameters"] < full["parameters"]:
        text += (
            f" With {counted(rule['parameters'], 'parameter')}, it keeps {percent(judged(rule, 'kept'))} of "
            f"the gain in log-likelihood of the full model, which has {fixed(full['parameters'])}."
        )
    if placebo := model_gains(study, rule["model"])[1]:
        text += Markup(
            " In a placebo, where nodes are chosen at random, the same search reaches "
            "<strong>{}</strong> times."
        ).format(fixed(placebo.ratio, 2))
    return text


def exponent(study: Study) -> str:
    if (rows := study["exponents"]).empty:
        return ""
    same = rows["of"].nunique() == 1
    pieces = [
        Markup("{} {}{}").format(
            exponent_cell(row, "95% interval " * (place == 0)),
            _whose(study, row.operation),
            "" if same else f", on {row.of}",
        )
        for place, row in enumerate(rows.itertuples())
    ]
    return Markup("The attachment exponent{}, with nothing else allowed for, is {}.").format(
        f" of {rows['of'].iloc[0]}" * same, listed(pieces)
    )


def _whose(study: Study, key: str) -> str:
    if key == "new":
        return "for newcomers' links"
    if key == "inner":
        return "for both ends of links between existing nodes"
    return "between existing nodes" if study.directed else "for an existing node's targets"


def exponent_cell(row: pd.Series, label: str = "") -> Markup:
    if row.note:
        return Markup("unknown ({})").format(row.note)
    interval = f"{label}{fixed(row.lower, 2)} to {fixed(row.upper, 2)}"
    return beside(Markup("<strong>{}</strong>").format(fixed(row.exponent, 2)), interval)


def scored_rows(study: Study) -> int:
    return int(sum(study.counts.get(name, 0) for name in SCORED))


def use_of_file(study: Study) -> str:
    counts, dropped = study.counts, study["dropped"]
    read, in_file = counts["rows_read"], counts.get("file_rows", counts["rows_read"])
    whole = f"the file's {counted(read, 'row')}"
    if in_file != read:
        whole = f"the {counted(read, 'link')} in the file's {counted(in_file, 'row')}"
    text = Markup("Of {}, <strong>{}</strong> were scored").format(whole, percent(scored_rows(study) / read))
    rest = {f"dropped ({row.reason})": row.rows for row in dropped.itertuples()}
    rest["the warm-up"] = counts["warmup_links"]
    unscored = "ties within teams (which follow from their members)" if counts.get("acts") == "group" else ""
    rest[unscored or "nobody's choice of an existing node"] = counts.get("pair", 0) + counts.get(
        "unscored", 0
    )
    largest = sorted(((rows, fate) for fate, rows in rest.items() if rows >= 0.01 * read), reverse=True)[:3]
    others = [f"{percent(rows / read)} were {fate}" for rows, fate in largest]
    return text + (Markup("; {}.").format(listed(others)) if others else ".")
