"""The stages that lead from a table to every result, and the analysis that hands the results out."""
