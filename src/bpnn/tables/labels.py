import unicodedata
import pandas as pd


def label_key(label: str) -> str:
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def as_labels(column: pd.Series) -> pd.Categorical:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype == "str":
        return pd.Categorical(column)
    return pd.Categorical(
        column.astype(object).map(
            lambda v: str(int(v) if isinstance(v, float) and v.is_integer() else v).strip(),
            na_action="ignore",
        )
    )
