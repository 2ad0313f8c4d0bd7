"""Help on the rows, their groups and predictions."""

HELP = {
    "associations": "The share of each component's variance that a column explains: η² for categories and r² "
    "for numbers. A star marks an adjusted p-value at or below α. Click a cell to see it in the biplot.",
    "project": "New rows are prepared with this table's means, scales and levels, and then placed on its "
    "components. They change nothing in the analysis.",
    "outliers": "T² is the distance from the centre within the kept components. Q is what those components "
    "leave unexplained. By chance alone, about α of the rows lie beyond each limit.",
    "clustering": "Rows are clustered on the kept components. The silhouette runs from −1 to 1: "
    "above 0.5 clusters are well separated, and below 0.25 they hardly are.",
    "prediction": "Each model is scored on rows that it has not seen. The preparation and the PCA are "
    "fitted again inside each fold, so the score is a fair one.",
}
