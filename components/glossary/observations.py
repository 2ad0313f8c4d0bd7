"""Help on the rows, their groups and predictions."""

HELP = {
    "groups": "PERMANOVA compares the groups on all prepared variables at once, and shuffles the rows as "
    "their design allows. R² is the share of the variance that the groups explain. It can also react to "
    "unequal spread (PERMDISP), so that is tested too.",
    "differences": "Each variable is tested on its own, under the same design. q is its p-value adjusted for "
    "false discoveries, and a bar is grey where q is above α. Cohen's d is the difference in standard "
    "deviations within the groups. Click a bar to plot that variable.",
    "associations": "The share of each component's variance that a column explains: η² for categories and r² "
    "for numbers. A star marks an adjusted p-value at or below α. Click a cell to see it in the biplot. "
    "Removing a column (a batch, a subject, a covariate) takes it out of every variable before the PCA.",
    "project": "New rows are prepared with this table's means, scales and levels, and then placed on its "
    "components. They change nothing in the analysis. A row fits if its T² and Q are within the limits "
    "for new rows.",
    "outliers": "T² is the distance from the centre within the kept components. Q is what those components "
    "leave unexplained. A row is an outlier only if it is extreme for a table of this size (a false "
    "discovery rate of α), and if long tails in the columns do not explain it.",
    "clustering": "Rows are clustered on the kept components. Clusters count only if valleys lie between "
    "them and one cloud could not be cut as well. The silhouette runs from −1 to 1: "
    "above 0.5 clusters are well separated, and below 0.25 they hardly are.",
    "prediction": "Each model is scored on rows that it has not seen. The preparation and the PCA are "
    "fitted again inside each fold, so the score is a fair one.",
}
