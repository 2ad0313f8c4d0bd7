"""Help on the tests and their settings."""

HELP = {
    "alpha": "How often you accept being fooled by chance. A component counts when shuffled data "
    "beat it less often than this.",
    "variance": "The share of the table's variance that you want the kept components to hold. "
    "It says how much you keep, not whether it is real.",
    "permutations": "How many times the table is shuffled. More shuffles give finer p-values.",
    "seed": "The same seed gives the same shuffles, and so the same p-values.",
    "tiers": "Clear components pass the permutation test (parallel analysis) and a second test that allows "
    "for noisy rows. Weaker ones appear once the stronger ones are taken out: they carry signal, but are "
    "typically half noise. This procedure is PCAscope's own and is not published.",
    "design": "Rows of one patient, or of neighbouring days, are alike, and that alone would pass for "
    "components. Every test therefore keeps this likeness in its shuffled tables. The design is guessed from "
    "the columns and the rows; name the subject or the time to overrule the guess.",
    "adequacy": "PCA can only summarise variables that are correlated. These indices measure how "
    "correlated they are, beside the value that shuffled data give.",
    "correlations": "Correlations between variables, ordered so that similar variables are neighbours. "
    "Blocks of colour are what components pick up.",
    "histogram": "The size of this component in every shuffled table, and in yours.",
    "curves": "Two rules that keep the number of components at which a curve is lowest: the error in "
    "predicting cells that were held out, and Velicer's minimum average partial (MAP) correlation, "
    "which measures the correlation that the components leave over.",
}
