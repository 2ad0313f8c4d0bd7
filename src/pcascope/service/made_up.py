"""Made-up tables of everyday kinds, whose true structure is known."""

import numpy as np
import pandas as pd

_ITEMS = {
    "sociable": ["I enjoy parties", "I start conversations", "I make friends easily", "I prefer to be alone"],
    "orderly": ["I plan ahead", "I keep my desk tidy", "I finish what I start", "I often lose things"],
    "anxious": ["I worry a lot", "I get stressed easily", "I sleep badly before exams", "I stay calm"],
}
_MARKERS = ["CRP", "IL-6", "ferritin", "fibrinogen", "glucose", "insulin", "triglycerides", "leptin"]
_MARKERS += ["creatinine", "albumin"]


def noise() -> pd.DataFrame:
    values = np.random.default_rng(1).normal(size=(200, 12)).round(4)
    return pd.DataFrame(values, columns=[f"noise {number}" for number in range(1, 13)])


def questionnaire(people: int = 300) -> pd.DataFrame:
    """Three traits, each behind four answers from 1 to 5, of which the last is worded the other way."""
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"respondent": [f"R{number:03}" for number in range(1, people + 1)]})
    frame["age group"] = rng.choice(["under 30", "30 to 50", "over 50"], people)
    for trait, items in _ITEMS.items():
        level = rng.normal(size=people) + 0.8 * (trait == "orderly") * (frame["age group"] == "over 50")
        for item, loading in zip(items, [0.8, 0.75, 0.7, -0.7], strict=True):
            leaning = loading * level + np.sqrt(1 - loading**2) * rng.normal(size=people)
            frame[item] = 1 + np.digitize(leaning, [-1.3, -0.45, 0.45, 1.3])
    return frame


def spectra(each: int = 30) -> pd.DataFrame:
    """Mixtures of three absorbers, with the scatter that a powder's grain size causes."""
    rng = np.random.default_rng(3)
    wavelengths = np.arange(1100, 2500, 10)
    bands = [[(1450, 45), (1940, 50)], [(2055, 35), (2180, 40)], [(1725, 25), (2310, 30)]]
    pure = np.array(
        [sum(np.exp(-0.5 * ((wavelengths - at) / width) ** 2) for at, width in own) for own in bands]
    )
    flours = {"wheat": [13, 12, 2], "oat": [10, 13, 7], "rice": [12, 7, 1.5]}  # water, protein, fat in %
    contents = np.repeat(list(flours.values()), each, axis=0) * rng.lognormal(0, 0.1, (3 * each, 3))
    absorbance = 0.3 + (wavelengths - 1100) / 3000 + contents @ pure / 40
    scattered = absorbance * rng.normal(1, 0.06, (3 * each, 1)) + rng.normal(0, 0.03, (3 * each, 1))
    measured = (scattered + rng.normal(0, 0.002, scattered.shape)).round(4)
    about = {"sample": [f"F{n:02}" for n in range(1, 3 * each + 1)], "flour": np.repeat(list(flours), each)}
    return pd.concat([pd.DataFrame(about), pd.DataFrame(measured, columns=wavelengths.astype(str))], axis=1)


def repeated_visits(patients: int = 40, visits: int = 4) -> pd.DataFrame:
    """Two processes behind ten markers. Each patient has levels of their own, and treatment lowers one."""
    rng = np.random.default_rng(4)
    patient = np.repeat(np.arange(patients), visits)
    treated = patient % 2 == 1

    def per_visit(columns: int) -> np.ndarray:
        own_level = rng.normal(size=(patients, columns))[patient]
        return 0.8 * own_level + 0.6 * rng.normal(size=(len(patient), columns))

    processes = per_visit(2) - np.outer(treated, [1.2, 0])
    loadings = np.zeros((2, len(_MARKERS)))
    loadings[0, :4] = loadings[1, 4:8] = 1.2
    typical = np.array([5, 4, 120, 3, 5.5, 60, 1.4, 12, 80, 42])
    levels = typical * np.exp(0.1 * (processes @ loadings + per_visit(len(_MARKERS))))
    about = {
        "patient": [f"P{number + 1:02}" for number in patient],
        "visit": [f"week {4 * visit}" for visit in range(visits)] * patients,
        "arm": np.where(treated, "treated", "placebo"),
    }
    return pd.concat([pd.DataFrame(about), pd.DataFrame(levels.round(2), columns=_MARKERS)], axis=1)
