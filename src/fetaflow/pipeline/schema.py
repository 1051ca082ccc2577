"""Every setting, with its type and limits. Configs are checked against this before any job starts."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from fetaflow.errors import FetaflowError, unknown
from fetaflow.models import Model
from fetaflow.models.model import formulas_by_choice
from fetaflow.pipeline.model_specs import FITNESS, SEARCHED, alternatives

# A number, even if it was typed as text; else a date or a duration.
Time = Annotated[int | float | str, Field(union_mode="left_to_right")]
Points = Annotated[int, Field(ge=1, le=1000)]
Count = NonNegativeInt | dict[NonNegativeInt, float]
Deletion = Literal["matching", "inverse", "preferential", "uniform", "model"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            for key in given:
                if key not in cls.model_fields:
                    raise unknown("setting", key, cls.model_fields)
        return given

    def given(self, *keys: str) -> dict[str, Any]:
        """The settings that have a value (of `keys`, or of all), as plain data."""
        return self.model_dump(include=set(keys) or None, exclude_none=True)


class Read(Section):
    """The options of `fetaflow.read`, which checks their values against the file."""

    kind: Literal["links", "groups", "citations", "snapshots", "visits"] | None = None
    columns: list[Any] | dict[str, Any] | str | None = None
    format: Literal["text", "xlsx", "parquet", "graphml", "gexf"] | None = None
    header: bool | None = None
    separator: str | None = None
    skip_rows: NonNegativeInt | None = None
    comments: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    archive_member: str | None = None
    date_order: Literal["day-first", "month-first", "year-first"] | None = None
    time_format: str | None = None
    removals: bool | None = None
    decimal: Literal[".", ","] | None = None
    drop_missing: bool | None = None
    node_dates: str | None = None
    dated_by: Literal["source", "target", "later"] | None = None
    names: Literal["exact", "loose", "initial_surname"] | None = None
    name_separator: str | None = None
    session_gap: Time | None = None


class SideTable(Section):
    """A table beside the links that needs options."""

    path: str
    encoding: str | None = None
    separator: str | None = None
    skip_rows: NonNegativeInt | None = None
    comments: str | None = None
    sheet: str | None = None
    archive_member: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first", "year-first"] | None = None
    time_format: str | None = None


class NodeTable(SideTable):
    categories: list[str] | None = None
    partial: bool | None = None


class ContextTable(SideTable):
    names: Literal["exact"] | None = None
    drop_missing: bool | None = None


class Warmup(Section):
    links: NonNegativeInt | None = None
    times: NonNegativeInt | None = None
    until: Time | None = None
    fraction: Annotated[float, Field(ge=0, lt=1)] | None = None

    @model_validator(mode="after")
    def one_rule(self) -> Self:
        if len(self.given()) != 1:
            raise FetaflowError(f"Give exactly one of {', '.join(type(self).model_fields)}.")
        return self


def as_number(value: Any) -> Any:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class Preparation(Section):
    """The options of `fetaflow.prepare`. Without a `seed` of its own, a dataset takes the experiment's."""

    directed: bool | None = None
    acts: Literal["auto", "link", "source", "target", "group"] = "auto"
    modes: Annotated[Literal["auto", 1, 2], BeforeValidator(as_number)] = "auto"
    repeats: Literal["drop", "keep"] | None = None  # see repeats.py
    row_order: bool = False
    start: Time | None = None
    end: Time | None = None
    max_group_size: Annotated[int, Field(ge=2)] | None = None
    seen_within: Time | None = None
    ties: Literal["shuffle", "file"] = "shuffle"
    seed: NonNegativeInt | None = None
    disconnected: Literal["keep", "delay", "drop"] = "keep"
    first_links: PositiveInt | None = None
    warmup: Warmup | None = None


class Source(Section):
    path: str | None = None
    package: str | None = None
    url: Annotated[str, Field(pattern="^https?://")] | None = None
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)] | None = None
    expects: str | None = None
    credit: str | None = None
    bibtex: str | None = None
    read: Read = Read()
    attributes: str | NodeTable | None = None
    present: str | ContextTable = "linked"  # or always, or a file
    relations: dict[str, str | ContextTable] | None = None

    @model_validator(mode="after")
    def downloads_are_pinned(self) -> Self:
        if self.url and not self.sha256:
            raise FetaflowError("A url needs the file's sha256 beside it.")
        return self


class Predict(Section):
    nodes: Annotated[list[str | list[str]], Field(min_length=1, max_length=10_000)]
    top: PositiveInt = 10

    @model_validator(mode="before")
    @classmethod
    def from_its_nodes(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            return given
        return {"nodes": given if isinstance(given, list) else [given]}


class Dataset(Preparation, Source):
    """Where a file is, how it is read and prepared, and what is asked about its future."""

    predict: Predict | None = None
    forecast: Time | None = None


class Outer(Section):
    new: Count
    incoming: Count | None = None
    inner: Count = 0


class Growth(Section):
    outer: Literal["replay", "empirical"] | Outer = "replay"
    replicates: Annotated[int, Field(ge=0, le=10_000)] | None = None
    nodes: PositiveInt | None = None
    points: Points = 20


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def has_all_numbers(spec: Any) -> Any:
    model = Model.parse(spec)
    model.require_fitted(*model.operations)
    return spec


class Drift(Section):
    kind: Literal["momentum", "linear", "log", "exponential"]
    rate: Annotated[float, Field(ge=0, le=1)] | None = None

    @model_validator(mode="before")
    @classmethod
    def from_its_kind(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given


class Run(Section):
    """How networks evolve. Without a value, a setting is the one above it, or at last `RUN_DEFAULTS`."""

    model: Annotated[Any, AfterValidator(has_all_numbers)] | None = None
    fitness: str | None = None
    deletion: Annotated[list[Deletion], BeforeValidator(as_list), Field(min_length=1)] | None = None
    steps: NonNegativeInt | None = None
    add: NonNegativeInt | None = None
    delete: NonNegativeInt | None = None
    arrivals: NonNegativeInt | None = None
    links: PositiveInt | None = None
    beta: PositiveFloat | None = None
    # A network; {degree: count}; or {distribution: NAME, ...}.
    target: str | dict[str, Time] | None = None
    drift: Drift | None = None
    seeds: Annotated[int, Field(ge=1, le=10_000)] | None = None
    points: Points | None = None


RUN_DEFAULTS = {"model": "degree", "deletion": ["matching"], "steps": 300, "add": 1000, "delete": 1000}
RUN_DEFAULTS |= {"arrivals": 0, "links": 3, "seeds": 5, "points": 10}


class Base(Run):
    dataset: str | None = None
    nodes: Annotated[int, Field(ge=2)] | None = None

    @model_validator(mode="after")
    def one_start(self) -> Self:
        if len(self.given("dataset", "nodes")) != 1:
            raise FetaflowError("Give either the nodes to grow, or the dataset to start from.")
        return self


class Variant(Run):
    bases: Annotated[list[str], BeforeValidator(as_list)] | None = None


class Evolution(Run):
    bases: dict[str, Base] = Field(default_factory=dict)
    variants: dict[str, Variant] = Field(default_factory=dict)

    def runs(self, datasets: list[str]) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Each base and variant ("" for none), with its settings. By default the bases are the datasets."""
        bases = self.bases or {name: Base(dataset=name) for name in datasets}
        for label, variant in ({"": Variant()} | self.variants).items():
            for name in variant.bases or bases:
                if name not in bases:
                    raise unknown(f"base in evolution.variants.{label}:", name, bases)
                if bases[name].dataset not in (None, *datasets):
                    raise FetaflowError(
                        f"evolution.bases.{name}: list {bases[name].dataset!r} in datasets too."
                    )
                shared = Run.model_fields
                yield (
                    name,
                    label,
                    RUN_DEFAULTS | self.given(*shared) | bases[name].given() | variant.given(*shared),
                )


def parsed(spec: Any, operation: str = "inner") -> Any:
    for own in alternatives(spec):
        if own not in (SEARCHED, FITNESS):
            Model.parse(own).parts(operation)  # raises if it has no formula
    return spec


def can_change(spec: Any) -> Any:
    if spec not in (None, SEARCHED) and (Model.parse(spec).is_fitted or Model.parse(spec).switches):
        raise FetaflowError(
            "Give one formula with numbers left out, such as 'degree + random'; searched; or null."
        )
    return spec


def are_formulas(spec: Any) -> Any:
    formulas_by_choice(spec)
    return spec


class Search(Section):
    """The options of `fetaflow.search`."""

    keep: Annotated[Any, AfterValidator(are_formulas)] | None = None


def as_pairs(value: Any) -> Any:
    return (
        [value]
        if isinstance(value, list) and all(isinstance(own, str) for own in value[:1]) and value
        else value
    )


class Settings(Section):
    """An experiment at one point of its sweep. config/config.yaml holds the defaults."""

    description: str = ""
    datasets: dict[str, Dataset]
    models: dict[str, Annotated[Any, AfterValidator(parsed)]]
    growth: Growth
    evolution: Evolution | None = None
    holdout: Annotated[float, Field(ge=0, lt=1)]
    changes: Annotated[Any, AfterValidator(can_change)] = None
    window: Time | None = None
    search: Search | None = None
    compare: (
        Annotated[list[Annotated[list[str], Field(min_length=2, max_length=2)]], BeforeValidator(as_pairs)]
        | None
    ) = None
    ranked: NonNegativeInt | None = None
    save_fits: bool = False
    large: NonNegativeInt
    seed: NonNegativeInt
    tie_orders: Annotated[int, Field(ge=0, le=100)]
    export: Literal["csv", "parquet", "feta", "graphml"] | None = None
    data_folders: list[str]
    components: str | None = None  # only a name: see compose
    # dataset -> model -> operation (or "statistics") -> measure -> value
    published: dict[str, dict[str, dict[str, dict[str, float]]]] = Field(default_factory=dict)
    checksums: dict[str, str] | None = None  # by path: what finds a file that has moved

    @model_validator(mode="after")
    def has_a_network(self) -> Self:
        if not self.datasets and not (self.evolution and self.evolution.bases):
            raise FetaflowError("The experiment has no dataset. Give a file, or dataset=NAME.")
        return self

    @model_validator(mode="after")
    def has_formulas_for_newcomers(self) -> Self:
        """Only nodes that arrive by a link need them."""
        if any(str(dataset.present).lower() == "linked" for dataset in self.datasets.values()):
            for name, spec in self.models.items():
                try:
                    parsed(spec, "new")
                except FetaflowError as error:
                    raise FetaflowError(f"models.{name}: {error}") from None
        return self

    @model_validator(mode="after")
    def compares_its_own_models(self) -> Self:
        for name in (name for pair in self.compare or () for name in pair):
            if name not in self.models:
                raise unknown("model in compare:", name, self.models)
        return self


def check(raw: Mapping[str, Any]) -> Settings:
    """`raw` as settings, or one error that names the first setting at fault."""
    try:
        return Settings.model_validate(raw)
    except ValidationError as failure:
        errors = failure.errors()
    # A setting of several types fails once for each type. The deepest failure says most.
    first = _key_of(errors[0], raw)
    deepest = max(
        (error for error in errors if _key_of(error, raw).startswith(first)),
        key=lambda error: (error["type"] == "value_error", len(error["loc"])),
    )
    if deepest["type"] == "value_error":
        problem = str(deepest["ctx"]["error"])
    elif deepest["type"] == "missing":
        problem = f"It needs {deepest['loc'][-1]!r}."
    elif deepest["type"] == "model_type":
        problem = f"Give a mapping such as {{key: value}}, not {deepest['input']!r}."
    else:
        problem = f"{deepest['msg']}, not {deepest['input']!r}."
    key = _key_of(deepest, raw)
    raise FetaflowError(f"{key}: {problem}" if key else problem)


def _key_of(error: ErrorDetails, raw: Any) -> str:
    """The dotted key at fault, without the type names that pydantic puts in its path."""
    keys = []
    for part in error["loc"]:
        if isinstance(raw, Mapping) and part in raw:
            keys.append(str(part))
            raw = raw[part]
    return ".".join(keys)
