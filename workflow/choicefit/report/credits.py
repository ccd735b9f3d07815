"""What the methods of more than one kind of study cite."""

WBIC_REFERENCE = (
    "Watanabe S (2013). A widely applicable Bayesian information criterion. Journal of "
    "Machine Learning Research 14, 867-897."
)
PAPER_REFERENCE = (
    "Suganuma H, Naito A, Katahira K, Kameda T (2025). When to stop social learning from a "
    "predecessor in an information-foraging task. Evolutionary Human Sciences."
)


def software(versions: dict[str, str], seed: int) -> str:
    return (
        f"Software: {', '.join(f'{name} {each}' for name, each in versions.items())}. The "
        f"seed was {seed}."
    )
