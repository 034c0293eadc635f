robustness <- function(object, ...) {
  .Call(if (inherits(object, "skewfit")) C_fit_robustness else C_law_robustness, object, list(...))
}

row_weights <- function(object) {
  extract_row_values(object, .Call(C_row_weights, object), "weight")
}

influence.skewfit <- function(model, ...) {
  table <- .Call(C_influence, model)
  changes <- as.matrix(table[-1])
  rownames(changes) <- row_labels(model, table[[1]])
  naresid(model$na.action, changes)
}

expected_order <- function(object, ...) {
  .Call(C_expected_order, object, list(...))
}

expected_counts <- function(object, ...) {
  .Call(C_expected_counts, object, list(...))
}

side_by_side <- function(formula, data = NULL, ..., na.action = getOption("na.action")) {
  job <- model_job(..., .formulas = list(formula), .data = data, .call = match.call())
  run_job(job, C_side_by_side, na.action)
}
