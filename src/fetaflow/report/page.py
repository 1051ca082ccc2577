"""Assemble the page: the answers first, then each study's sections, then the provenance."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from fetaflow.report.answer import answer, leading_chart
from fetaflow.report.blocks import Block, Chart, Fold, Table, charts_in
from fetaflow.report.credit import leaders
from fetaflow.report.drawing import house_style, saved
from fetaflow.report.glossary import glossary
from fetaflow.report.methods import bibliography, methods
from fetaflow.report.overview import overview
from fetaflow.report.sections import (
    attachment,
    calibration,
    changes,
    data,
    degrees,
    estimates,
    events,
    evolution,
    fitness,
    forecast,
    growth,
    mechanisms,
    placebo,
    prediction,
    profiles,
    removals,
    rule,
    scores,
    statistics,
    terms,
    ties,
    trajectories,
)
from fetaflow.report.study import Study, split_studies

Section = Callable[[Study], Iterable[Block]]
FORMATS = ("svg", "pdf")


def folded(
    section: Section, summary: str, unless_best: str | None = None, but_words: bool = False
) -> Section:
    """The section folded away; with `but_words`, only its tables and figures.

    It stays in sight where the table named by `unless_best` is about the best model.
    """

    def blocks(study: Study) -> list[Block]:
        found = list(section(study))
        if unless_best and set(leaders(study)) & set(study[unless_best].get("model", [])):
            return found
        detail = [block for block in found if isinstance(block, Table | Chart) or not but_words]
        return [block for block in found if block not in detail] + [Fold(summary, detail)] * bool(detail)

    return blocks


# In page order. A section that yields nothing for a study is left out of it.
SECTIONS: dict[str, Section] = {
    "Rule": rule.blocks,
    "Mechanisms": mechanisms.blocks,
    "Attachment": attachment.blocks,
    "Scores": scores.blocks,
    "Placebo": placebo.blocks,
    "Removals": removals.blocks,
    "Estimates": estimates.blocks,
    "Effects": terms.coefficients,
    "Tests": folded(
        terms.tests, "What each fitted model loses without each of its terms", unless_best="term_tests"
    ),
    "Contrasts": terms.contrasts,
    "Profiles": folded(profiles.blocks, "The deviance along each fitted shape", unless_best="profiles"),
    "Calibration": folded(calibration.blocks, "Observed against expected choices"),
    "Fitness": folded(
        fitness.blocks, "Attachment at equal fitness, and the fittest nodes", unless_best="fitness_curve"
    ),
    "Change": folded(changes.blocks, "Estimates over time", but_words=True),
    "Real against grown": statistics.blocks,
    "Events": events.blocks,
    "Prediction": prediction.blocks,
    "Forecast": forecast.blocks,
    "Trajectories": folded(trajectories.blocks, "The statistics along the growth"),
    "Degrees": folded(degrees.blocks, "The degree distributions, real and grown"),
    "Data": folded(data.blocks, "How the file was read, and what became of each row", but_words=True),
    "Ties": ties.blocks,
    "Growth": folded(growth.blocks, "Nodes and links over time, and the warm-up"),
    "Evolution": evolution.blocks,
}


class Chapter(NamedTuple):
    study: Study
    lead: Chart | None  # beside the answer
    sections: dict[str, list[Block]]

    @classmethod
    def of(cls, study: Study) -> Chapter:
        sections = {title: blocks for title, build in SECTIONS.items() if (blocks := list(build(study)))}
        return cls(study, leading_chart(study), sections)

    @property
    def charts(self) -> list[Chart]:
        every = [block for blocks in self.sections.values() for block in blocks]
        return [*filter(None, [self.lead]), *charts_in(every)]


def write_report(
    tables: Mapping[str, pd.DataFrame],
    provenance: Mapping[str, Any],
    folder: Path,
    formats: Sequence[str] = FORMATS,
) -> list[Path]:
    """Write `report_files` into the folder, and return every path written."""
    files = report_files(tables, provenance, formats)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def report_files(
    tables: Mapping[str, pd.DataFrame],
    provenance: Mapping[str, Any],
    formats: Sequence[str] = FORMATS,
    each: Callable = map,
) -> dict[str, bytes]:
    """By name: each figure in each of the formats, `references.bib` and `report.html`.

    `tables` maps a result table's name to its rows; it needs `datasets` and `scores`, or `evolution`.
    The same arguments always give the same bytes. `each` may be a `map` that draws figures side by side.
    """
    studies = split_studies(tables, provenance.get("swept", []))
    chapters = list(map(Chapter.of, studies))
    figures = drawn([(own.study, chart) for own in chapters for chart in own.charts], formats, each)
    references = bibliography(studies, provenance)
    page = rendered(
        "report.html",
        figures,
        chapters=chapters,
        overview=overview(studies),
        datasets=dict.fromkeys(study.dataset for study in studies if len(study["datasets"])),
        glossary=glossary(studies),
        methods=methods(studies, provenance),
        references=references,
        provenance=provenance,
    )
    return figures | {"references.bib": references.encode(), "report.html": page.encode()}


def plain_answers(tables: Mapping[str, pd.DataFrame], swept: Sequence[str]) -> list[str]:
    """Each study's answer as a line of plain text."""
    return [f"{study.heading}: {answer(study)}" for study in split_studies(tables, swept)]


def drawn(
    charts: Iterable[tuple[Study, Chart]], formats: Sequence[str], each: Callable = map
) -> dict[str, bytes]:
    """The figures' files, by path."""

    def files(own: tuple[Study, Chart]) -> dict[str, bytes]:
        figure = own[1].draw(None)[0].figure
        return {f"{_figure_stem(*own)}.{format}": saved(figure, format) for format in formats}

    with house_style():
        return {
            path: content
            for own in each(files, list(charts) if formats else [])
            for path, content in own.items()
        }


def rendered(template: str, figures: Mapping[str, bytes], **values: Any) -> str:
    def image(study: Study, chart: Chart) -> str:
        return b64encode(figures.get(f"{_figure_stem(study, chart)}.svg", b"")).decode()

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(answer=answer, figure_stem=_figure_stem, image=image)
    return environment.get_template(template).render(**values)


def _figure_stem(study: Study, chart: Chart) -> str:
    return f"figures/{study.slug}_{chart.name}"
