"""Help on the Overview's figures."""

HELP = {
    "biplot": "Points are observations: near ones are alike. Arrows are variables: each points where that "
    "variable is high, and arrows that point the same way are correlated. Click a point to see its row, "
    "or lasso several. Double-click to zoom out.",
    "scree": "Bars show each component's share of the variance. The grey band is what shuffled data "
    "give (their middle 95%). The line adds the bars up.",
    "pvalues": "Each column is shuffled on its own, which destroys all correlation. The p-value is the "
    "share of shuffled tables whose component is at least as large. Counting stops at the first "
    "component that fails.",
}
