"""The help behind each question mark."""

HELP = {
    "alpha": "How often you accept being fooled by chance. A component counts when shuffled data "
    "beat it less often than this.",
    "variance": "The share of the table's variance that you want the kept components to hold. "
    "It says how much you keep, not whether it is real.",
    "cutoff": "A loading is the correlation of a variable with a component. Variables whose loadings "
    "are all below the cut-off are hidden.",
    "keep": "The components that the other tabs and the exports use. Choose a rule or a number.",
    "scale": "Unit variance gives every variable the same say. Without scaling, the variables with the "
    "largest spread dominate. Pareto lies between the two.",
    "permutations": "How many times the table is shuffled. More shuffles give finer p-values.",
    "seed": "The same seed gives the same shuffles, and so the same p-values.",
    "biplot": "Points are observations: near ones are alike. Arrows are variables: each points where that "
    "variable is high, and arrows that point the same way are correlated. Click a point to see its row, "
    "or lasso several. Double-click to zoom out.",
    "scree": "Bars show each component's share of the variance. The grey band is what shuffled data "
    "give (their middle 95%). The line adds the bars up.",
    "pvalues": "Each column is shuffled on its own, which destroys all correlation. The p-value is the "
    "share of shuffled tables whose component is at least as large. Counting stops at the first "
    "component that fails.",
    "tiers": "Clear components pass the permutation test and a second test that allows for noisy rows. "
    "Weaker ones appear once the stronger ones are taken out: they are real, but typically half noise. "
    "This procedure is PCAscope's own and is not published.",
    "adequacy": "PCA can only summarise variables that are correlated. These indices measure how "
    "correlated they are, beside the value that shuffled data give.",
    "correlations": "Correlations between variables, ordered so that similar variables are neighbours. "
    "Blocks of colour are what components pick up.",
    "curves": "Two rules that keep the number of components at which a curve is lowest: the error in "
    "predicting cells that were held out, and Velicer's minimum average partial (MAP) correlation, "
    "which measures the correlation that the components leave over.",
    "histogram": "The size of this component in every shuffled table, and in yours.",
    "measure": "A loading is the correlation of a variable with a component. A weight is its coefficient "
    "in the component. A contribution is its share of the component. cos² is the share of the variable that "
    "the component explains. The index of loadings is the squared weight times the squared eigenvalue.",
    "rotation": "Varimax turns the kept components so that each variable loads on few of them. Rotated "
    "components (RC) are easier to name, but are no longer the principal components.",
    "significance": "Each variable is tested against the kept components of the other variables. The q-value "
    "is its p-value adjusted for the number of variables (Benjamini–Hochberg).",
    "circle": "Each arrow ends at a variable's loadings. Near the circle, these two components "
    "explain the variable fully.",
    "associations": "The share of each component's variance that a column explains: η² for categories and r² "
    "for numbers. A star marks an adjusted p-value at or below α. Click a cell to see it in the biplot.",
    "clustering": "Rows are clustered on the kept components. The silhouette runs from −1 to 1: "
    "above 0.5 clusters are well separated, and below 0.25 they hardly are.",
    "outliers": "T² is the distance from the centre within the kept components. Q is what those components "
    "leave unexplained. By chance alone, about α of the rows lie beyond each limit.",
    "project": "New rows are prepared with this table's means, scales and levels, and then placed on its "
    "components. They change nothing in the analysis.",
    "prediction": "Each model is scored on rows that it has not seen. The preparation and the PCA are "
    "fitted again inside each fold, so the score is a fair one.",
    "roles": "Variables enter the PCA, and categories do so as one variable per level. The label names the "
    "rows. Metadata colour and filter them. The target is predicted. None of those three enters the PCA.",
    "missing": "Whatever fills the gaps for the plots, the test shuffles only the cells that were observed.",
    "max_missing": "A column or a row that lacks a larger share of its cells than this is set aside.",
    "transform": "Logs tame counts and skewed measurements. The centred log-ratio suits compositions, and "
    "SNV suits spectra.",
}
