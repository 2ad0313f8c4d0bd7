"""Help on the Overview's figures."""

HELP = {
    "biplot": "Points are observations (scores): near ones are alike. Arrows are variables (loadings): each "
    "points where that variable is high, and arrows that point the same way are correlated. Click a point "
    "to see its row, or lasso several. Double-click to zoom out.",
    "scree": "The scree plot. Bars show each component's share of the variance, and the grey band what "
    "shuffled data give (their middle 95%). The upper plot adds the bars up.",
    "pvalues": "Parallel analysis. The table is shuffled many times, so that its variables are unrelated. "
    "A dot is the share of shuffled tables whose component is at least as large, and counting stops at the "
    "first that fails. Strong components can hide a weaker one, so the next are tested again with those "
    "taken out: a diamond shows one that then passes.",
}
