"""The difference between two means, for different people or for the same."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special


@dataclass(frozen=True)
class Difference:
    """The first mean less the second. NaN where there are too few people, or none differ."""

    value: float
    se: float = math.nan
    df: float = math.nan
    sd: float = math.nan
    """What Cohen's d divides by."""
    sd_df: float = math.nan
    """Satterthwaite's degrees of freedom of that sd."""

    @classmethod
    def of_groups(cls, first: pd.Series, second: pd.Series) -> Self:
        """Welch's test. Nothing assumes that the variances are equal."""
        from statsmodels.stats.weightstats import CompareMeans  # slow to import

        value, df = float(first.mean() - second.mean()), np.array([len(first), len(second)]) - 1
        if df.min() < 1 or not (squares := df * [first.var(), second.var()]).any():
            return cls(value)
        samples = CompareMeans.from_data(first.to_numpy(float), second.to_numpy(float))
        sd = math.sqrt(squares.sum() / df.sum())
        sd_df = squares.sum() ** 2 / (squares**2 / df).sum()
        return cls(value, samples.std_meandiff_separatevar, samples.dof_satt(), sd, sd_df)

    @classmethod
    def of_pairs(cls, first: pd.Series, second: pd.Series) -> Self:
        """The paired t-test. A pair has the same index in both."""
        gaps = first - second
        sd, df = float(gaps.std()) or math.nan, len(gaps) - 1
        return cls(float(gaps.mean()), sd / math.sqrt(len(gaps)), df, sd, df)

    def as_columns(self) -> dict[str, float]:
        """With 95% intervals. That of d adds the error of its sd to that of the difference."""
        reach, t, d = special.stdtrit(self.df, 0.975), self.value / self.se, self.value / self.sd
        d_se = math.sqrt((self.se / self.sd) ** 2 + d**2 / (2 * self.sd_df))
        return {
            "difference": self.value,
            "lower": self.value - reach * self.se,
            "upper": self.value + reach * self.se,
            "t": t,
            "df": self.df,
            "p": 2 * special.stdtr(self.df, -abs(t)),
            "d": d,
            "d_lower": d - reach * d_se,
            "d_upper": d + reach * d_se,
        }

    def equivalence_p(self, margin: float) -> float:
        """Of two one-sided tests against a difference of `margin` in d, either way."""
        return float(special.stdtr(self.df, (abs(self.value) - margin * self.sd) / self.se))


def holm(p: pd.Series) -> pd.Series:
    """Adjusted for the number of tests (Holm 1979)."""
    from statsmodels.stats.multitest import multipletests  # slow to import

    known = p.dropna()
    if known.empty:
        return p
    return pd.Series(multipletests(known, method="holm")[1], known.index).reindex(p.index)
