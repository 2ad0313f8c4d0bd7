"""Help on reading and preparing a table."""

HELP = {
    "scale": "Unit variance gives every variable the same say. Without scaling, the variables with the "
    "largest spread dominate. Pareto lies between the two.",
    "roles": "Variables enter the PCA, and categories do so as one variable per level. The label names the "
    "rows. Metadata colour and filter them. The target is predicted. None of those three enters the PCA.",
    "missing": "Estimates from the other variables keep the components as strong as they are; means weaken "
    "them. Either way, the test shuffles only the cells that were observed.",
    "missing_codes": "This holds in every column. A code for one column alone goes into the list of columns.",
    "where": "A column, then =, !=, <, <=, > or >=, then a level or a number.",
    "remove": "Takes a batch, a subject or a numeric covariate out of every numeric variable before the PCA, "
    "as limma's removeBatchEffect does. The tests allow for it.",
    "correlation": "Spearman's use ranks, so that outliers and curved relations matter less. Polychoric "
    "correlations are those of the continuous traits behind rating scales.",
    "smooth": "A Savitzky–Golay filter fits a parabola to this many neighbouring points, and takes its value "
    "or its derivative. The test smooths its shuffled tables alike.",
    "average_by": "Rows that share a value of this column become one row of means. Where few do, names "
    "such as S3_1 and S3_2 are grouped by their stem.",
    "sample_size": "The number of observations that the matrix was computed from. The tests need it.",
    "max_missing": "A column or a row that lacks a larger share of its cells than this is set aside.",
    "transform": "Logs tame counts and skewed measurements. The centred log-ratio suits compositions, and "
    "SNV suits spectra.",
}
