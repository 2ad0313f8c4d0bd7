"""Help on the kept components and their variables."""

HELP = {
    "cutoff": "A loading is the correlation of a variable with a component. Variables whose loadings "
    "are all below the cut-off are hidden.",
    "keep": "The components that the other tabs and the exports use. Choose a rule or a number.",
    "rotation": "A rotation turns the kept components so that each variable loads on few of them (simple "
    "structure). Varimax keeps them uncorrelated (orthogonal); oblimin and promax let them correlate "
    "(oblique). Rotated components (RC) hold the same variance together, and are easier to name.",
    "measure": "A loading is the correlation of a variable with a component. After an oblique rotation the "
    "structure is that correlation, and the pattern is the variable's regression weight. A weight is its "
    "coefficient in the component (the eigenvector). A contribution is its share of the component. cos² is "
    "the share of the variable that one component explains, and the communality (h²) the share that all "
    "kept ones do. The index of loadings is the squared weight times the squared eigenvalue.",
    "significance": "“Tied to others” means that the kept components of the other variables predict this one "
    "better than chance. With many rows nearly every variable passes; the loadings say which matter. The "
    "q-value is the p-value adjusted for the number of variables (false discovery rate). KMO is the "
    "variable's sampling adequacy: below 0.5 it shares little with the rest.",
    "scales": "An item belongs to the component that it loads most on, if that reaches the cut-off. One with "
    "a negative loading is reverse-keyed. Cronbach's α (reliability, internal consistency) is commonly "
    "wanted above 0.7; it is bold where dropping the item would raise it. Item–rest r is the corrected "
    "item–total correlation. A scale score is the mean of the items answered.",
    "index": "The component's scores as a composite index: rank 1 and 100 points go to the highest score, "
    "and group 1 (the lowest quintile, of 5 groups) holds the lowest. A component's sign is arbitrary, so "
    "check that it points the way you mean.",
}
