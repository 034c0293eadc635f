# Distribution objects: a family with values for its parameters.

families <- function() {
  table <- .Call(C_families)
  table$r_name <- function_stems(table$name)
  table
}

family_parameters <- function(family) {
  .Call(C_family_parameters, family)
}

distribution <- function(family, ...) {
  .Call(C_distribution, list(family, list(...)))
}

print.skewfit_distribution <- function(x, ...) {
  count <- max(lengths(x$parameters))
  cat(if (count != 1) count, x$family, if (count == 1) "distribution\n" else "distributions\n")
  print(do.call(cbind, x$parameters)[seq_len(min(count, 10)), ], ...)
  invisible(x)
}

check_distribution <- function(law) {
  if (!inherits(law, "skewfit_distribution")) {
    stop_input_error("a distribution is needed, such as distribution() returns")
  }
  law
}

density.skewfit_distribution <- function(x, at, log = FALSE, ...) {
  .Call(C_density, x$family, x$parameters, at, log)
}

cdf <- function(law, q, lower.tail = TRUE, log.p = FALSE) {
  .Call(C_probability, check_distribution(law)$family, law$parameters, q, lower.tail, log.p)
}

quantile.skewfit_distribution <- function(x, probs, lower.tail = TRUE, log.p = FALSE, ...) {
  .Call(C_quantile, x$family, x$parameters, probs, lower.tail, log.p)
}

mass <- function(law, at) {
  .Call(C_mass, check_distribution(law)$family, law$parameters, at)
}

tail_mean <- function(law, p, lower.tail = TRUE) {
  .Call(C_tail_mean, check_distribution(law)$family, law$parameters, p, lower.tail)
}

simulate.skewfit_distribution <- function(object, nsim = 1, seed = NULL, ...) {
  count <- max(lengths(object$parameters))
  draws <- .Call(C_sample, object$family, object$parameters, nsim * count, seed)
  if (count == 1) draws else matrix(draws, nrow = count)
}

mean.skewfit_distribution <- function(x, ...) {
  .Call(C_property, x, "mean")
}

properties <- function(law, names = NULL) {
  names <- names %||% .Call(C_property_names)
  as.data.frame(lapply(setNames(nm = names), function(name) .Call(C_property, law, name)))
}

information <- function(law) {
  structure(.Call(C_information, law), dimnames = rep(list(names(law$parameters)), 2))
}
