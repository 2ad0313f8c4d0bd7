"""Options from values that anyone may have written."""

from collections.abc import Mapping
from difflib import get_close_matches

from pydantic import ValidationError

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options

MOST_RULES = 1_000  # each one costs a pass over a column


def checked_options(values: Mapping[str, object], limits: Limits) -> Options:
    for name in values.keys() - Options.model_fields.keys():
        alike = get_close_matches(name, Options.model_fields, n=1)
        raise InputError(f"There is no setting “{name}”." + (f" Did you mean {alike[0]}?" if alike else ""))
    try:
        options = Options.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else "a setting"
        reason = first["msg"].replace("Input should", "it should").removeprefix("Value error, ")
        raise InputError(f"“{str(first['input'])[:60]}” is not a valid value for {name}: {reason}.") from None
    for name in ("where", "merge", "missing_codes"):
        if (given := len(getattr(options, name))) > MOST_RULES:
            raise InputError(f"{name} takes at most {MOST_RULES:,} values, and was given {given:,}.")
    if options.permutations > limits.max_permutations:
        raise InputError(
            f"{options.permutations:,} permutations are more than the limit of "
            f"{limits.max_permutations:,} (PCASCOPE_MAX_PERMUTATIONS)."
        )
    return options
