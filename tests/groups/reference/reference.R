# Writes reference.csv and moderated.csv from the simulated tables. Run it in this folder: Rscript reference.R
library(vegan)
set.seed(1)
plots <- read.csv("plots.csv", stringsAsFactors = TRUE)
x <- scale(plots[grep("^x", names(plots))])
draws <- 19999

term <- function(case, formula, row, data = plots, by = "terms", permutations = draws) {
  found <- adonis2(formula, data, method = "euclidean", by = by, permutations = permutations)
  data.frame(case, df = found[row, "Df"], f = found[row, "F"], r2 = found[row, "R2"], p = found[row, "Pr(>F)"])
}
two <- plots$site != "wood"
spread <- permutest(betadisper(dist(x), plots$site, bias.adjust = TRUE), permutations = draws)$tab
reference <- rbind(
  term("site", x ~ site, "site"),
  term("depth", x ~ depth, "depth"),
  term("hill and marsh", x[two, ] ~ site, "site", droplevels(plots[two, ])),
  term("site after soil", x ~ soil * site, "site"),
  term("soil after site", x ~ site * soil, "soil"),
  term("site by soil", x ~ site * soil, "site:soil"),
  term("site after depth", x ~ depth + site, "site"),
  term("dose in pairs", x ~ pair + dose, "dose", permutations = how(nperm = draws, blocks = plots$pair)),
  data.frame(case = "spread", df = spread$Df[1], f = spread$F[1], r2 = NA, p = spread$`Pr(>F)`[1])
)
write.csv(reference, "reference.csv", row.names = FALSE)

genes <- read.csv("genes.csv")
moderated <- limma::eBayes(limma::lmFit(t(genes[-1]), model.matrix(~dose, genes)))
write.csv(data.frame(p = moderated$p.value[, 2]), "moderated.csv")
