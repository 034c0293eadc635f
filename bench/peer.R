# Times one call for tools.py, by the rule of timing.py. The files that it reads and writes are in
# the working directory.

arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
call <- str2lang(arguments[2])
read <- str2lang(arguments[3])
budget <- as.numeric(arguments[4])
min_run_count <- as.integer(arguments[5])
columns <- arguments[-(1:5)]

suppressPackageStartupMessages(library(package, character.only = TRUE))
values <- readBin("data", "double", file.size("data") / 8)
data <- as.data.frame(matrix(values, ncol = length(columns), dimnames = list(NULL, columns)))
scope <- list2env(data)

times <- c()
while (length(times) < min_run_count || sum(times) < budget) {
  start <- Sys.time()
  spent <- system.time(scope$result <- eval(call, scope), gcFirst = FALSE)
  # R rounds CPU time to milliseconds. The wall clock is finer, and equals it in an undisturbed run.
  wall <- as.numeric(Sys.time() - start, units = "secs")
  times <- c(times, min(wall, spent[["user.self"]] + spent[["sys.self"]] + 0.002))
}

writeBin(c(min(times), as.numeric(eval(read, scope))), "output")
writeLines(sprintf("%s %s (R %s)", package, packageVersion(package), getRversion()), "version")
