# Studies that run many fits.

compare <- function(formula, data = NULL, families = NULL, ...,
                    na.action = getOption("na.action")) {
  job <- model_job(families = candidate_texts(families), ..., .formulas = list(formula),
                   .data = data, .call = match.call())
  found <- run_job(job, C_compare, na.action)
  finish <- function(fit) if (!is.null(fit)) with_omissions(with_origin(fit, job), job)
  found$fits <- lapply(found$fits, finish)
  found["best"] <- list(finish(found$best))
  emit_warnings(found$best$warnings)
  structure(found, class = c("skewfit_comparison", class(found)))
}

fit_each <- function(data, formula = NULL, ...) {
  job <- model_job(..., .formulas = list(formula %||% ""), .data = data, .call = NULL)
  found <- run_job(job, C_fit_each)
  job$formula <- NULL
  found$fits <- lapply(found$fits, function(fit) if (!is.null(fit)) with_origin(fit, job))
  failures <- nrow(found$table) - found$usable
  if (failures > 0) {
    emit_warnings(sprintf(
      "%d of %d fits are not usable; `table` gives the reasons.", failures, nrow(found$table)
    ))
  }
  found
}

goodness_of_fit <- function(object, ...) {
  .Call(C_goodness_of_fit, object, list(...))
}

pcs <- function(law, rivals, n, ...) {
  .Call(C_pcs, law, with_seed(list(rivals = candidate_texts(rivals), n = n, ...)))
}

sample_size <- function(law, rivals, probability = 0.9, ...) {
  options <- list(rivals = candidate_texts(rivals), probability = probability, ...)
  .Call(C_sample_size, law, with_seed(options))
}

simulation_study <- function(object, ...) {
  job <- new_job(if (inherits(object, "skewfit")) .Call(C_rows, object), parent.frame())
  options <- read_formula_options(list(...), job)
  law <- options[["contamination_law"]]
  if (inherits(law, "skewfit_distribution")) {
    options[["contamination_law"]] <- candidate_texts(c(family = law$family, law$parameters))
  }
  .Call(C_simulation_study, object, with_seed(options))
}

kl_divergence <- function(law, other) {
  .Call(C_kl_divergence, law, other)
}

hellinger_distance <- function(law, other) {
  .Call(C_hellinger_distance, law, other)
}

# A candidate is text, such as "t(df=4)", or a list of its `family` and fixed parameters.
candidate_texts <- function(candidates) {
  if (!is.list(candidates)) {
    return(candidates)
  }
  if (!"family" %in% names(candidates)) {
    return(unlist(lapply(candidates, candidate_texts), use.names = FALSE))
  }
  fixed <- vapply(candidates[names(candidates) != "family"], deparse_expression, "")
  settings <- toString(sprintf("%s=%s", names(fixed), fixed))
  paste0(candidates$family, if (length(fixed) > 0) paste0("(", settings, ")"))
}
