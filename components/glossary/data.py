"""Help on reading and preparing a table."""

HELP = {
    "scale": "Unit variance gives every variable the same say. Without scaling, the variables with the "
    "largest spread dominate. Pareto lies between the two.",
    "roles": "Variables enter the PCA, and categories do so as one variable per level. The label names the "
    "rows. Metadata colour and filter them. The target is predicted. None of those three enters the PCA.",
    "missing": "Whatever fills the gaps for the plots, the test shuffles only the cells that were observed.",
    "max_missing": "A column or a row that lacks a larger share of its cells than this is set aside.",
    "transform": "Logs tame counts and skewed measurements. The centred log-ratio suits compositions, and "
    "SNV suits spectra.",
}
