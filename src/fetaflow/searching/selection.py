"""The search as users call it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from fetaflow.compiled.threads import parallel_map
from fetaflow.errors import one_of
from fetaflow.fitting import Fit
from fetaflow.fitting.fits import fit_split, split
from fetaflow.history import History
from fetaflow.likelihood import Choices
from fetaflow.models import COMPONENTS, Formula, Model, ModelSpec
from fetaflow.models.custom import own_pair_components
from fetaflow.progress import shows_progress
from fetaflow.simulation.likeness import likeness

from .candidates import Candidate
from .keeping import first_mixtures, kept_terms
from .library import library
from .lifelike import lifelike_tilts, tilted
from .mechanisms import mechanisms
from .rule import mixtures_of, shortened
from .stepping import Step, Stepper
from .trials import SAMPLE, Validator, final_sample, model_of, searchable, with_stand_ins


@dataclass(frozen=True, eq=False, repr=False)
class Search(Fit):
    """The fit of the model that a search chose.

    `candidates` lists each change that it tried. `gain` is in log-likelihood for each choice of the
    validation links, against the best model until then.
    """

    candidates: pd.DataFrame
    # The searched operations' formulas before they were tuned: with their numbers left out, and with values.
    untuned_asked: Model | None = None
    untuned: Model | None = None

    @cached_property
    def mechanisms(self) -> pd.DataFrame:
        """How many times as likely each mechanism makes a choice, with a 95% interval."""
        return mechanisms(self)

    @cached_property
    def rule(self) -> Fit:
        """The shortest formula that keeps nearly all of the model's gain: a fit of its own.

        It has at most 15 numbers. It is worked out on first use, in about the time that the search took.
        """
        return self._shortened[0]

    @cached_property
    def rules(self) -> pd.DataFrame:
        """The best formula for each number of `parameters`, with its c0 and the share of log c0 `kept`.

        `role` marks the rule and the full model.
        """
        return self._shortened[1]

    @cached_property
    def lifelike(self) -> Model:
        """The model that `grow` uses: this one with its `tilts`. It is for growing, not for scoring.

        It is worked out on first use, in at most about the time that the search took.
        """
        return tilted(self.model, self.training.history, self.tilts)

    @cached_property
    def tilts(self) -> pd.DataFrame:
        """Up to three numbers, set by simulation so that the training links' miss is least.

        There are none for a small history, or where the model misses by no more than chance.
        """
        return lifelike_tilts(self.model, self.training.history)

    @cached_property
    def likeness(self) -> pd.DataFrame:
        """The whole real network, and the means of 5 grown from the `searched` and the `lifelike` model.

        Tilts are aimed at the six statistics of the `miss`. They are not aimed at `mean_clustering`, the
        degrees' `ks` distance, the core numbers or `mean_path_length`.
        """
        return likeness(self.whole_history, {"searched": self.model, "lifelike": self.lifelike})

    @cached_property
    def _shortened(self) -> tuple[Fit, pd.DataFrame]:
        known = self.untuned_asked and self.untuned and mixtures_of(self.untuned_asked, self.untuned)
        return shortened(self, known or {})


@shows_progress("Searching")
def search(
    history: History | Choices,
    holdout: float | None = None,
    progress: bool | None = None,
    components: Sequence[str] | None = None,
    keep: ModelSpec | None = None,
) -> Search:
    """Find the terms for each choice, and fit them.

    A quarter of the training links, in stretches spread over time, is kept for validation. A term stays only
    if it gains there by more than noise. The chosen model is then fitted to all the training links.

    Parameters
    ----------
    history : a history, or its choices.
    holdout : the last share of the scored links to keep from the search, and to score on their own.
    progress : show a bar; by default only on a terminal.
    components : names of components to try beside the usual ones, such as ["jaccard"]. By default, every
        component of pairs that you have defined.
    keep : terms that stay in the model whatever they gain: a formula, or formulas by choice, such as
        {"inner.second": 'same("team")'}. Their weights, and the numbers that they leave out, are fitted.

    >>> import fetaflow as ff
    >>> history = ff.grow("degree", nodes=3000, outer={"new": 2}, seed=1)
    >>> print(search(history).model)
    degree
    """
    if components is None:
        components = own_pair_components()
    components = [components] if isinstance(components, str) else components
    components = [one_of("component", str(name).lower(), tuple(COMPONENTS)) for name in components]
    training, held_out = split(history, holdout)
    sample = Choices(training.history, SAMPLE)
    kept = kept_terms(keep, sample)
    steppers = [
        Stepper(Validator(sample, name, library(sample, name, components), kept), first_mixtures(kept, name))
        for name in searchable(sample)
    ]
    side_by_side = all(own.validator.is_compiled for own in steppers)
    parallel_map(Stepper.run, steppers, len(sample.history) * side_by_side)
    asked: dict[str, Formula] = {}
    start: dict[str, Formula] = {}
    untuned: dict[str, Mapping[Candidate, float]] = {}
    for stepper in steppers:
        asked |= stepper.model(open_numbers=True).formulas
        start |= stepper.model(open_numbers=False).formulas
        untuned |= stepper.best.mixtures
    settled = {own.operation: own.settled_numbers for own in steppers}
    steps = [step for own in steppers for step in own.steps]
    found = fit_split(training, held_out, *with_stand_ins(asked, start), final_sample(training), settled)
    return Search(
        **found.fields(),
        candidates=pd.DataFrame(steps, columns=Step._fields),
        untuned_asked=model_of(untuned, open_numbers=True) if untuned else None,
        untuned=model_of(untuned, open_numbers=False) if untuned else None,
    )
