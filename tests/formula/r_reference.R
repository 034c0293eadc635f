# Writes r_reference.tsv: what R makes of some formulas and expressions, on simulated data.
#
#   Rscript tests/formula/r_reference.R > tests/formula/r_reference.tsv
#
# An argument sets the number of random formulas. To keep the file small, each column of a model
# matrix is reduced to one number, its inner product with sin(1), sin(2), ...
library(splines)
set.seed(1)
random_count <- as.integer(c(commandArgs(trailingOnly = TRUE), 80)[1])

emit <- function(...) cat(paste(c(...), collapse = "\t"), "\n", sep = "")
digits <- function(x) sprintf("%.13g", as.numeric(x))
digest <- function(x) digits(colSums(as.matrix(x) * sin(seq_len(NROW(x)))))

emit_table <- function(tag, table) {
  for (name in names(table)) {
    column <- table[[name]]
    if (is.character(column)) emit(tag, name, "text", column)
    else emit(tag, name, if (is.logical(column)) "logical" else "numeric", digits(column))
  }
}

simulate <- function(n, spread) {
  shuffled <- function(values) sample(rep_len(values, n))
  data.frame(
    y = round(rexp(n) + 0.1, 2), x = round(rnorm(n, sd = spread), 2),
    z = round(runif(n, 1, 4 * spread), 2), k = shuffled(c(10, 2, -1, 2.5)),
    a = shuffled(c("p", "q", "r")), b = shuffled(c("u", "v")), g = shuffled(c(TRUE, FALSE)),
    `lot size` = shuffled(1:7), check.names = FALSE
  )
}
fitted <- simulate(30, spread = 1)
new <- simulate(9, spread = 3) # reaches past the boundary knots
emit_table("fitted", fitted)
emit_table("new", new)

formulas <- c(
  "y ~ 1", "y ~ x + z", "y ~ 0 + x", "y ~ a - 1", "y ~ -1 + x + a + b", "y ~ 0 + a + 1",
  "y ~ x - 0", "y ~ g", "y ~ 0 + g", "y ~ a * b", "y ~ a:b", "y ~ 0 + a:b", "y ~ a * x", "y ~ a:x",
  "y ~ x + x:a", "y ~ a/b", "y ~ a/x", "y ~ (a + b)/g", "y ~ a + b %in% a", "y ~ b:a + a",
  "y ~ (a + b + x)^2", "y ~ (a + b + g)^3 - a:b", "y ~ a * b * x - a", "y ~ x^2",
  "y ~ a:x + a:b", "y ~ 0 + x:a + b", "y ~ 0 + x + x:a", "y ~ .", "log(y) ~ . - k",
  "y ~ (. - k - z - g)^2", "y ~ . - x - a + a:x", "I(y/z) ~ .", "~ z",
  "y ~ factor(k)", "y ~ as.factor(k):x", "y ~ factor(g)", "y ~ factor(x > 0)",
  "y ~ factor(a, levels = c('r', 'p', 'q'))", "y ~ relevel(factor(k), ref = '2.5')",
  "y ~ `lot size` + log(`lot size`):`b`", "y ~ I(x^2) + I( x*z/2 ) + I(-x + 1e5) + I(x*.0001)",
  "y ~ log1p(z) + exp(x) + sqrt(z) + abs(x) + log(z, base = 2)", "y ~ (x > 0) + I(a == 'q')",
  "y ~ I(k %in% c(2, 10)) + I(z %% 2) + I(z %/% 2L) + I(!g & x <= 1)",
  "y ~ ifelse(x > 0, 'up', 'down') + sin(2 * pi * z)",
  "y ~ poly(x, 1)", "y ~ poly(x, 4)", "y ~ poly(z, degree = 3, raw = TRUE)",
  "y ~ poly(log(z), 2, raw = T)", "y ~ poly(x, 2) * a", "y ~ a:poly(x, 2):b:poly(z, 2)",
  "y ~ ns(x, 1)", "y ~ ns(x, 2)", "y ~ ns(x, df = 5)", "y ~ splines::ns(z, 3):b",
  "y ~ ns(x, knots = c(0.5, -0.5))", "y ~ ns(x, knots = c(0, 0))", "y ~ ns(`lot size`, 4)",
  "y ~ ns(z, df = 3, Boundary.knots = c(1.5, 3.5))",
  "y ~ x + offset(log(z))", "y ~ offset(z) + offset(x) + a", "y ~ . - k + offset(x)"
)

random_terms <- function(depth) {
  if (depth == 0 || runif(1) < 0.15) return(sample(c("a", "b", "g", "x", "z", "poly(k, 2)"), 1))
  if (runif(1) < 0.1) return(sprintf("(%s)^%d", random_terms(depth - 1), sample(2:3, 1)))
  operator <- sample(c("+", "+", "+", ":", "*", "/", "-", "%in%"), 1)
  text <- paste(random_terms(depth - 1), operator, random_terms(depth - 1))
  if (runif(1) < 0.5) sprintf("(%s)", text) else text
}
# R discards the whole of `a * b` or `a / b` when `a` has no terms; skewfit keeps `b`.
has_empty_part <- function(call) {
  is.call(call) && !identical(call[[1]], quote(poly)) &&
    (length(labels(terms(as.formula(bquote(~ .(call)))))) == 0 ||
      any(vapply(call[-1], has_empty_part, TRUE)))
}
random <- unique(replicate(random_count, random_terms(sample(2:3, 1))))
random <- Filter(function(text) !has_empty_part(str2lang(text)), random)
formulas <- c(formulas, paste0("y ~ ", random, sample(c("", "", " - 1"), length(random), TRUE)))

emit_design <- function(tag, terms, frame) {
  offset <- model.offset(frame)
  emit(tag, digest(model.matrix(terms, frame)), if (!is.null(offset)) digest(offset))
}
for (text in formulas) {
  frame <- model.frame(as.formula(text), fitted)
  terms <- terms(frame)
  emit("formula", text, colnames(model.matrix(terms, frame)))
  emit_design("on fitted", terms, frame)
  emit_design("on new", terms, model.frame(terms, new, xlev = .getXlevels(terms, frame)))
}

incomplete <- data.frame(
  x = c(-2.5, 0, 1, NA, 3, NA), z = c(2, NA, -3, 0, 3, 1), g = c(TRUE, FALSE, NA, NA, TRUE, FALSE),
  a = c("p", "q", NA, "r", "q", "p"), b = c("q", "q", "p", NA, "s", "p"),
  code = c("1", "2", "10", NA, "x", "2")
)
emit_table("incomplete", incomplete)
expressions <- c(
  "x+z*2-1", "x-z-1", "x/z/2", "-x^2", "2^-x", "2^z^2", "(x+1)*-z", "+g", "x^0", "x%%z", "x%/%z",
  "1e3*x+1e5+0.00001+123456.5", "x<z", "x<=z", "x>z", "x>=z", "x==z", "x!=z", "!x>0",
  "g&x>0", "g|x>0", "!g|x>0&z>0", "g+g", "a=='q'", "'q'!=a", "a==b", "a<b", "a>=\"q\"", "code==2",
  "a %in% c('p','z')", "x %in% c(1,3)", "x %in% c(NA,0)", "x%in%-1:1", "!code %in% c(1,10)",
  "x %in% c('1','3')", "is.na(x)", "!is.na(a)", "log(z)", "log(z,10)", "log(z,3)", "log2(z)",
  "log10(z)", "expm1(x)", "sign(x)", "floor(x)", "ceiling(x)", "cos(x)", "asinh(x)",
  "pmin(x,z)", "pmax(x,z,2.5)", "ifelse(g,x,0)", "ifelse(is.na(x),TRUE,g)", "as.numeric(x>0)",
  "ifelse(g,a,'none')=='p'", "a=='it\\'s \"\\\\'", "3", "TRUE"
)
for (text in expressions) {
  value <- rep_len(suppressWarnings(eval(str2lang(text), incomplete)), nrow(incomplete))
  emit("expression", text, deparse1(str2lang(text)),
       if (is.logical(value)) "logical" else "numeric", digits(value))
}
