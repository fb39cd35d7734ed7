"""The two kinds of model: what Tower keeps, and what it is given."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_snake

from towercore.model import limits
from towercore.model.errors import Code, TowerError
from towercore.model.text import encodable, one_line

T = TypeVar("T")


def _storable(text: str) -> str:
    if len(text) > limits.TEXT_CHARACTERS:
        raise ValueError(f"is longer than the limit of {limits.TEXT_CHARACTERS:,} characters")
    return encodable(text)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text.strip()


def _title(text: str) -> str:
    if len(text) > limits.TITLE_CHARACTERS:
        raise ValueError(f"is longer than {limits.TITLE_CHARACTERS} characters")
    if one_line(text) != text:
        raise ValueError("holds a control or bidi character")
    return text


Text = Annotated[str, AfterValidator(_storable)]
Words = Annotated[Text, AfterValidator(_filled)]
Title = Annotated[Words, AfterValidator(_title)]
Id = Annotated[Words, AfterValidator(str.upper)]
# People write one string where a list is due.
Many = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Record(BaseModel):
    # Schemas are built on first use, so a command pays only for the records that it touches.
    model_config = ConfigDict(frozen=True, defer_build=True, serialize_by_alias=True, validate_by_name=True)

    def but(self, **changes: object) -> Self:
        assert changes.keys() <= type(self).model_fields.keys(), changes
        return self.model_copy(update=changes)


class Input(Record):
    """Takes camelCase keys too, reads null as unset, and refuses any key that it does not know."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known = cls.known_keys()
        spelt: dict[str, object] = {}
        for key, value in given.items():
            name = key if key in known or to_snake(key) not in known else to_snake(key)
            if name in spelt:
                raise ValueError(f"`{name}` is given twice, in two spellings")
            spelt[name] = value
        return {key: value for key, value in spelt.items() if value is not None or key not in known}

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def parse(cls, given: object, code: Code = Code.INVALID_ARGUMENT, source: str = "") -> Self:
        """Validates outside input, and lists every problem in one refusal."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            found = [problem for problem in error.errors() if not _is_an_echo(problem)]
        problems = [f"{source}{_place(problem['loc'])}{_complaint(problem)}" for problem in found]
        guesses = [cls._nearest(problem["loc"]) for problem in found if problem["type"] == "extra_forbidden"]
        raise TowerError(code, "\n".join(problems), " ".join(guesses))

    @classmethod
    def _nearest(cls, place: tuple[int | str, ...]) -> str:
        paths = {path: path.rpartition(".")[2] for path in _key_paths(cls)}
        table = [part for part in place[:-1] if part in paths.values()]
        typed = to_snake(str(place[-1]))

        def likeness(path: str) -> float:
            same_table = path.split(".")[:-1] == table
            return difflib.SequenceMatcher(None, typed, paths[path]).ratio() + 0.25 * same_table

        return f"Did you mean `{max(paths, key=likeness)}`?" if paths else ""


def _is_an_echo(problem: Mapping[str, Any]) -> bool:
    """A list whose items were all refused is also reported as too short."""
    return bool(problem["type"] == "too_short" and len(problem["input"]) >= problem["ctx"]["min_length"])


def _key_paths(kind: object) -> list[str]:
    if isinstance(kind, type) and issubclass(kind, Input):
        fields = zip(kind.known_keys(), kind.model_fields.values(), strict=True)
        return [
            path
            for key, field in fields
            for path in (key, *(f"{key}.{inner}" for inner in _key_paths(field.annotation)))
        ]
    return [path for inner in getattr(kind, "__args__", ()) for path in _key_paths(inner)]


def _place(place: tuple[int | str, ...]) -> str:
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return f"{path.removeprefix('.')}: " if path else ""


def _complaint(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "tuple_type" and isinstance(problem["input"], dict):
        return f"should be a list; in TOML, write `[[{problem['loc'][-1]}]]`"
    if problem["type"] == "too_long":
        return f"has more than the limit of {problem['ctx']['max_length']:,} entries"
    plain = {
        "too_short": "is empty",
        "extra_forbidden": "unknown key",
        "missing": "is required",
        "tuple_type": "should be a list",
        "model_type": "should be a table",
    }
    return plain.get(problem["type"], str(problem["msg"]).removeprefix("Value error, "))


class Blocker(Record):
    """Why something cannot go ahead. Warnings have the same shape."""

    code: Code
    detail: str
    hint: str

    @classmethod
    def of(cls, code: Code, detail: str, mission_id: str | None = None, hint: str = "") -> Self:
        return cls(code=code, detail=encodable(detail), hint=hint or code.hint_for(mission_id))

    @classmethod
    def from_error(cls, error: TowerError) -> Self:
        return cls.of(error.code, error.message, hint=error.hint)

    def as_error(self) -> TowerError:
        return TowerError(self.code, self.detail, self.hint)
