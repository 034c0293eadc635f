.onLoad <- function(libname, pkgname) {
  namespace <- asNamespace(pkgname)
  # There is no option `weights`. It is listed so that the core reports the alternatives.
  assign("column_options", c(.Call(C_column_options), "weights"), namespace)
  assign("core_functions", .Call(C_formula_functions), namespace)
  export_dpqr(namespace)
}
