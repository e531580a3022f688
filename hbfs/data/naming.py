"""What a column's name says about its job."""

import re
from collections.abc import Sequence
from functools import lru_cache

_CLASS_WORDS = {"class", "classes", "label", "labels", "classlabel", "klasse", "classe", "clase"}
_LABEL_WORDS = _CLASS_WORDS | {"target", "y", "outcome", "diagnosis", "response", "species"}
_LABEL_WORDS |= {"survived", "churn"}
_FILLERS = {"name", "variable", "value", "id", "true", "column"}
# Often what a regression predicts; never enough to choose a column, only to doubt another.
_AMOUNT_WORDS = {"price", "cost", "sales", "charges", "revenue", "salary", "score", "yield", "mpg"}
_ID_WORDS = {"id", "uuid", "guid", "identifier"}
_WORD, _CAMEL = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_ID_NAME = re.compile(
    r"index|idx|rownames?|unnamed \d+( \d+)?|index level \d+"
    r"|(row|user|customer|patient|sample|subject)id"
    r"|(row|record|serial|sample|sample code|case|patient|customer|sl|sr) (no|nr|num|number)"
)
_ROW_NAME = re.compile(r"index|idx|rownames?|unnamed.*|index level \d+|row ?(id|no|nr|num|number)")
_NUMBER = "(id|no|nr|num|number|code|key|name)"
_SUBJECT_NAME = re.compile(
    r"(patient|subject|subj|participant|person|individual|respondent|customer|client|user|speaker"
    rf"|donor|animal|mouse|student|employee|account|member|pat|pt)( ?{_NUMBER})?"
    r"|(household|hh|family|fam) ?(id|no|nr|code|key)|mrn|[eprsu]id|usubjid|(case|study)id"
)
_RECORD_NAME = re.compile(
    r"mrn|ssn|accession|serial|barcode|seqn|recno|.+ (no|nr|key)|(accession|invoice|order|ticket"
    r"|chart|file|specimen|claim|policy|registration|admission|encounter|record) (num|number)"
)
_DATE_WORDS = {"date", "datetime", "timestamp", "datum", "fecha", "dt", "ts", "epoch", "unixtime"}
_TIME_WORDS = _DATE_WORDS | {"time", "t", "year", "yr", "month", "week", "day", "period", "step"}
_TIME_WORDS |= {"quarter", "tick", "timestep", "stamp", "unix", "utc", "wave"}
_COUNT_WORDS = {"count", "counts", "cnt", "visits", "claims", "events", "goals", "children", "days"}
_COUNT_WORDS |= {"calls", "cases", "deaths", "accidents", "defects", "orders", "purchases", "total"}
_COUNT_WORDS |= {"clicks", "absences", "admissions", "errors", "quantity", "qty", "units", "rings"}
_MEASURE_WORDS = _AMOUNT_WORDS | _COUNT_WORDS | {"income", "amount", "balance", "population"}
_MEASURE_WORDS |= {"age", "area", "size", "weight", "height", "length", "volume", "distance"}


@lru_cache(maxsize=2**17)
def _words(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_CAMEL.sub(" ", name).casefold()))


def names_a_label(name: str) -> bool:
    words = set(_words(name)) - _FILLERS
    return bool(words) and words <= _LABEL_WORDS


def names_classes(name: str) -> bool:
    return not _CLASS_WORDS.isdisjoint(set(_words(name)) - {"label", "labels"})


def names_an_amount(name: str) -> bool:
    return not _AMOUNT_WORDS.isdisjoint(_words(name))


def names_an_id(name: str) -> bool:
    words = _words(name)
    return not _ID_WORDS.isdisjoint(words[:1] + words[-1:]) or bool(
        _ID_NAME.fullmatch(" ".join(words))
    )


def names_a_row(name: str) -> bool:
    """Such numbers repeat where tables were stacked, and then join unrelated rows."""
    return bool(_ROW_NAME.fullmatch(" ".join(_words(name))))


def names_a_subject(name: str) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(" ".join(_words(name))))


def names_a_record(name: str) -> bool:
    return names_a_subject(name) or bool(_RECORD_NAME.fullmatch(" ".join(_words(name))))


def names_a_date(name: str) -> bool:
    return not _DATE_WORDS.isdisjoint(_words(name)[-1:])


def names_a_time(name: str) -> bool:
    """Not `reaction_time` or `year_built`, which measure something about the row."""
    words = _words(name)
    return names_a_date(name) or (bool(words) and _TIME_WORDS.issuperset(words))


def names_a_birth(name: str) -> bool:
    return not {"birth", "born", "dob", "birthdate", "birthday", "built"}.isdisjoint(_words(name))


def names_a_count(name: str) -> bool:
    words = _words(name)
    numbers = len(words) > 1 and words[0] in ("n", "num", "nr", "nb", "number")
    return numbers or not _COUNT_WORDS.isdisjoint(words)


def names_kinds(name: str) -> bool:
    """Whether the name says that numbers are codes, as `outcome` and `y` do not."""
    kinds = {"diagnosis", "species", "type", "category", "group", "cluster", "code", "digit"}
    return not (_CLASS_WORDS | kinds).isdisjoint(_words(name))


def names_a_measure(name: str) -> bool:
    return not _MEASURE_WORDS.isdisjoint(_words(name))


def label_columns(names: Sequence[str]) -> list[int]:
    """Beside a column x, a column y is a coordinate."""
    folded = [name.casefold() for name in names]
    coordinate = "y" if "x" in folded else None
    return [i for i, name in enumerate(names) if names_a_label(name) and folded[i] != coordinate]
