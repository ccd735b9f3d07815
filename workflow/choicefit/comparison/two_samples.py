"""The difference between two means, for different people, the same people, or a mixture."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special


@dataclass(frozen=True)
class Difference:
    """The first mean less the second. NaN where there are too few people, or none differ."""

    design: str
    value: float
    se: float = math.nan
    df: float = math.nan
    sd: float = math.nan
    """What Cohen's d divides by."""
    d_se: float = math.nan
    """With d_df, of the noncentral t that d follows."""
    d_df: float = math.nan

    @classmethod
    def of(cls, first: pd.Series, second: pd.Series) -> Self:
        """A person in both has the same index in both.

        Derrick, Toher & White's (2017) test for partly overlapping samples, which is Welch's
        with no overlap and the paired t-test with a full one.
        """
        from statsmodels.stats.weightstats import CompareMeans  # slow to import

        both = first.index.intersection(second.index)
        n, paired = np.array([len(first), len(second)]), len(both)
        design = "paired" if (n == paired).all() else "partly paired" if paired else "independent"
        value, variances = (
            float(first.mean() - second.mean()),
            np.array([first.var(), second.var()]),
        )
        if n.min() < 2 or not variances.any():
            return cls(design, value)
        if design == "paired":
            sd = float((first - second).std()) or math.nan
            return cls(design, value, sd / paired**0.5, paired - 1, sd, paired**-0.5, paired - 1)
        samples = CompareMeans.from_data(first.to_numpy(float), second.to_numpy(float))
        welch_se, welch_df = samples.std_meandiff_separatevar, samples.dof_satt()
        student_scale = math.sqrt((1 / n).sum())
        pooled = samples.std_meandiff_pooledvar / student_scale
        if paired < 3 or not first[both].std() or not second[both].std():
            return cls(design, value, welch_se, welch_df, pooled, student_scale, int(n.sum()) - 2)
        covariance = first[both].corr(second[both]) * math.sqrt(variances.prod())
        se = math.sqrt(welch_se**2 - 2 * paired * covariance / n.prod())
        df = paired - 1 + (welch_df - paired + 1) * (n.sum() - 2 * paired) / n.sum()
        return cls(design, value, se, df, pooled, se / pooled, df)

    def as_columns(self) -> dict[str, float]:
        """With 95% intervals."""
        margin, t = special.stdtrit(self.df, 0.975) * self.se, self.value / self.se
        d = self.value / self.sd
        d_lower, d_upper = special.nctdtrinc(self.d_df, [0.975, 0.025], d / self.d_se) * self.d_se
        return {
            "difference": self.value,
            "lower": self.value - margin,
            "upper": self.value + margin,
            "t": t,
            "df": self.df,
            "p": 2 * special.stdtr(self.df, -abs(t)),
            "d": d,
            "d_lower": d_lower,
            "d_upper": d_upper,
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
