"""Evolved networks: each run's end, and the verdict on each deletion rule."""

import pandas as pd
from markupsafe import Markup

from fetaflow.report.looks import MATCHING
from fetaflow.report.study import Study
from fetaflow.report.wording import between, fixed, listed, percent

SETUP = ["base", "variant", "deletion"]
KEPT_KS = 0.05  # no share of nodes up to a degree has moved by more than 5 points
HUB_FACTOR = 2


def ends(study: Study) -> pd.DataFrame:
    """A row for each run's last step, with `first_max_degree` and `first_tail_exponent` from its start."""
    runs = study["evolution"].sort_values("step", kind="stable").groupby([*SETUP, "seed"], sort=False)
    first = runs[["max_degree", "tail_exponent"]].first(skipna=False).add_prefix("first_")
    last = runs.last(skipna=False).join(first).reset_index()
    return last if "ks_target" in last else last.assign(ks_target=float("nan"))


def rules(rows: pd.DataFrame) -> list[str]:
    """The deletion rules in the order run, but with matching last, as the answer to the others."""
    return sorted(rows["deletion"].unique(), key=MATCHING.__eq__)


def ks(value: float) -> str:
    return "<0.001" if 0 < value < 0.001 else fixed(value, 3 if value < 0.1 else 2)


def verdicts(study: Study) -> list[str]:
    """A sentence on the plain runs, one on those with other settings, and one on those with a target."""
    if study["evolution"].empty:
        return []
    last = ends(study)
    aimed, held = last[last["ks_target"].notna()], last[last["ks_target"].isna()]
    sentences = [_on_keeping(study, rows) for _, rows in held.groupby(held["variant"] != "")]
    if len(aimed):
        reached = "reaches" if aimed["ks_target"].max() <= KEPT_KS else "does not always reach"
        sentences.append(
            Markup("Given a target distribution, {} <strong>{} it</strong>: KS {} from the target.").format(
                study.chip(MATCHING), reached, between(aimed["ks_target"], ks)
            )
        )
    return sentences


def _on_keeping(study: Study, last: pd.DataFrame) -> str:
    kept = (last["ks"] <= KEPT_KS).groupby(last["deletion"]).mean()
    outcomes = {"keeps": kept == 1, "only sometimes keeps": kept.between(0, 1, "neither"), "loses": kept == 0}
    clauses: list[str] = []
    for verb, applies in outcomes.items():
        if names := [name for name in rules(last) if applies[name]]:
            clauses.append(
                Markup("{} deletion <strong>{} {}</strong> ({})").format(
                    listed([study.chip(name) for name in names], "or"),
                    verb,
                    "it" if clauses else "the degree distribution",
                    _evidence(last[last["deletion"].isin(names)], verb == "keeps"),
                )
            )
    variants = [name for name in last["variant"].unique() if name]
    opening = (
        Markup("With {}, ").format(listed(variants, "or")) if variants else Markup("As links come and go, ")
    )
    return opening + Markup("; ").join(clauses) + "."


def _evidence(last: pd.DataFrame, kept: bool) -> str:
    """Keeping a distribution is no feat if few links changed, and KS barely sees a runaway hub."""
    text = f"KS distance {between(last['ks'], ks)}, "
    if not kept:
        return text + f"with {between(last['isolated'], percent)} of the nodes left isolated"
    text += f"with {between(last['replaced'], percent)} of the links replaced"
    growth = (last["max_degree"] / last["first_max_degree"]).astype(float)
    if (factor := max(growth.max(), 1 / growth.min())) > HUB_FACTOR:
        text += f", though the largest degree moves by a factor of up to {fixed(factor, 1)}"
    return text
