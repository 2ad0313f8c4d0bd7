"""Help on the kept components and their variables."""

HELP = {
    "cutoff": "A loading is the correlation of a variable with a component. Variables whose loadings "
    "are all below the cut-off are hidden.",
    "keep": "The components that the other tabs and the exports use. Choose a rule or a number.",
    "circle": "Each arrow ends at a variable's loadings. Near the circle, these two components "
    "explain the variable fully.",
    "rotation": "Varimax turns the kept components so that each variable loads on few of them. Rotated "
    "components (RC) are easier to name, but are no longer the principal components.",
    "measure": "A loading is the correlation of a variable with a component. A weight is its coefficient "
    "in the component. A contribution is its share of the component. cos² is the share of the variable that "
    "the component explains. The index of loadings is the squared weight times the squared eigenvalue.",
    "significance": "Each variable is tested against the kept components of the other variables. The q-value "
    "is its p-value adjusted for the number of variables (Benjamini–Hochberg).",
}
