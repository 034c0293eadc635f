# The d, p, q and r functions, made for each of the core's families as the package loads.
# tools/dpqr-help.R reads this file to name them in their help page.

dpqr_prefixes <- c("d", "p", "q", "r")

# A family's own name, unless one of its functions would mask one of R's, as rep() and dt() would.
function_stems <- function(families) {
  masks <- function(family) {
    names <- paste0(dpqr_prefixes, family)
    any(vapply(names, function(name) {
      exists(name, baseenv()) || name %in% getNamespaceExports("stats")
    }, NA))
  }
  paste0(ifelse(vapply(families, masks, NA), "sf_", ""), families)
}

dpqr_templates <- list(
  d = function(x, log = FALSE) {
    .Call(C_density, "family", "parameters", x, log)
  },
  p = function(q, lower.tail = TRUE, log.p = FALSE) {
    .Call(C_probability, "family", "parameters", q, lower.tail, log.p)
  },
  q = function(p, lower.tail = TRUE, log.p = FALSE) {
    .Call(C_quantile, "family", "parameters", p, lower.tail, log.p)
  },
  r = function(n) {
    .Call(C_sample, "family", "parameters", draw_count(n), NULL)
  }
)

draw_count <- function(n) {
  if (length(n) != 1) length(n) else if (is.numeric(n)) trunc(n) else n
}

# A template with the family's name and parameters written into it.
dpqr_function <- function(template, family, parameters) {
  names <- setNames(nm = parameters$name)
  # The first argument has no default, as a required parameter must.
  defaults <- rep(as.list(formals(template))[1], length(names))
  has_default <- !is.na(parameters$default)
  defaults[has_default] <- as.list(parameters$default[has_default])
  call <- body(template)[[2]]
  call[3:4] <- list(family, as.call(c(quote(list), lapply(names, as.name))))
  arguments <- append(as.list(formals(template)), setNames(defaults, names), after = 1)
  as.function(c(arguments, call), envir = environment(template))
}

export_dpqr <- function(namespace) {
  all <- families()
  for (i in seq_along(all$name)) {
    functions <- lapply(dpqr_templates, dpqr_function, all$name[i], family_parameters(all$name[i]))
    names(functions) <- paste0(dpqr_prefixes, all$r_name[i])
    list2env(functions, namespace)
    namespaceExport(namespace, names(functions))
  }
}
