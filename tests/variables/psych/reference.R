# Run in this folder, it writes answers.csv (made up) and what psych and GPArotation make of them.
# The files beside it came from psych 2.2.9 and GPArotation 2022.10-2.
library(psych)
set.seed(1)
traits <- matrix(rnorm(900), 300) %*% chol(matrix(c(1, .4, -.2, .4, 1, .3, -.2, .3, 1), 3))
strengths <- c(.85, .8, -.75, .7, .8, -.7, .65, .75, .7, -.55)
latent <- traits[, rep(1:3, c(4, 3, 3))] %*% diag(strengths) + matrix(rnorm(3000), 300) %*% diag(sqrt(1 - strengths^2))
answers <- sapply(1:10, function(j) findInterval(latent[, j] + (j %% 3 - 1) / 2, c(-1.2, -.4, .3, 1.1)) + 1)
answers[sample(3000, 60)] <- NA
colnames(answers) <- c(paste0("calm", 1:4), paste0("warm", 1:3), paste0("neat", 1:3))
write.csv(answers, "answers.csv", row.names = FALSE, na = "", quote = FALSE)

found <- list(polychoric = polychoric(answers)$rho)
found$smoothed <- cor.smooth(replace(found$polychoric, c(2, 11), -0.5))
complete <- na.omit(answers)
for (rotation in c("varimax", "promax", "oblimin")) {
  fit <- principal(complete, 3, rotate = rotation)
  found[[paste(rotation, "pattern")]] <- fit$loadings
  found[[paste(rotation, "structure")]] <- fit$Structure
  found[[paste(rotation, "correlations")]] <- if (is.null(fit$Phi)) diag(3) else fit$Phi
  found[[paste(rotation, "variances")]] <- t(fit$Vaccounted[1, ])
  found[[paste(rotation, "scores")]] <- fit$scores[1:5, ]
}
fit <- principal(complete, 3, rotate = "oblimin", cor = "poly")
found[["polychoric pattern"]] <- fit$loadings
found[["polychoric scores"]] <- fit$scores[1:5, ]
calm <- alpha(answers[, 1:4], keys = c(1, 1, -1, 1))
found$alpha <- calm$total[c("raw_alpha", "std.alpha")]
found[["alpha items"]] <- cbind(calm$alpha.drop$raw_alpha, calm$item.stats$r.drop)
found[["scale scores"]] <- t(calm$scores[1:40])
rows <- lapply(found, function(x) apply(signif(unclass(as.matrix(x)), 8), 1, paste, collapse = " "))
write.csv(stack(rows)[2:1], "reference.csv", row.names = FALSE, quote = FALSE)
