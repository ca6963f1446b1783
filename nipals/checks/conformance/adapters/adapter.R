# Connects R's pls package to the nipals conformance kit (protocol 1). It needs no JSON package.
#
#     nipals conform --command "Rscript adapter.R [kernelpls|oscorespls|simpls|widekernelpls] [scale]"
#
# To test another implementation, change fit() and nothing else.

suppressPackageStartupMessages(library(pls))
arguments <- commandArgs(trailingOnly = TRUE)
scale <- "scale" %in% arguments
method <- match.arg(c(setdiff(arguments, "scale"), "kernelpls")[1],
                    c("kernelpls", "oscorespls", "simpls", "widekernelpls"))

# Returns any of the kit's keys, each as a matrix or a plain vector.
fit <- function(X, Y, n_components, X_new) {
  model <- plsr(Y ~ X, ncomp = n_components, method = method, scale = scale)
  beta <- matrix(coef(model, intercept = TRUE), ncol = ncol(Y))
  list(
    W = model$loading.weights, T = model$scores, P = model$loadings,
    C = model$Yloadings, U = model$Yscores, R = model$projection,
    coef = beta[-1, , drop = FALSE] / (if (scale) model$scale else 1),  # pls gives them per sd of X
    intercept = beta[1, , drop = FALSE],
    fitted = matrix(model$fitted.values[, , n_components], ncol = ncol(Y)),
    predict = matrix(predict(model, X_new, ncomp = n_components), ncol = ncol(Y)),
    transform = predict(model, X_new, type = "scores"),
    explained_x = matrix(explvar(model))
  )
}

field <- function(line, name, pattern) {
  regmatches(line, regexec(sprintf('"%s": *%s', name, pattern), line, perl = TRUE))[[1]][2]
}
read_number <- function(line, name) as.integer(field(line, name, "([0-9]+)"))
read_matrix <- function(line, name) {
  rows <- strsplit(field(line, name, '\\[\\[([^"]*)\\]\\]'), "\\], *\\[")[[1]]
  do.call(rbind, lapply(strsplit(gsub("null", "NaN", rows), ","), as.numeric))
}

json_list <- function(items) paste0("[", paste(items, collapse = ","), "]")
json_text <- function(text) sprintf('"%s"', gsub('["\\\\[:cntrl:]]', " ", enc2utf8(text)))
json_matrix <- function(values) {
  cells <- matrix(ifelse(is.finite(values), sprintf("%.17g", values), "null"), NROW(values))
  json_list(if (length(dim(values)) < 2) cells else apply(cells, 1, json_list))
}

# A refusal is a stop() in the library itself, not in R's own functions. `calls` is the stack at the error.
is_deliberate <- function(calls) {
  stops <- which(vapply(calls, function(call) identical(call[[1]], quote(stop)), TRUE))
  if (length(stops) == 0) return(FALSE)
  owner <- topenv(sys.frame(sys.parents()[max(stops)]))
  !environmentName(owner) %in% c("base", "stats")
}

answer <- function(line) {
  warned <- character()
  result <- withCallingHandlers(
    fit(read_matrix(line, "X"), read_matrix(line, "Y"), read_number(line, "n_components"),
        read_matrix(line, "X_new")),
    warning = function(w) {
      warned <<- c(warned, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  )
  result <- Filter(Negate(is.null), result)
  c(sprintf('"%s":%s', names(result), sapply(result, json_matrix)),
    paste0('"warnings":', json_list(json_text(warned))))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1)) > 0) {
  stopifnot(read_number(line, "protocol") == 1)
  kind <- "error"
  fields <- tryCatch(
    withCallingHandlers(answer(line), error = function(e) if (is_deliberate(sys.calls())) kind <<- "refused"),
    error = function(e) sprintf('"%s":%s', kind, json_text(conditionMessage(e)))
  )
  cat(sprintf('{"id":%d,%s}\n', read_number(line, "id"), paste(fields, collapse = ",")))
  flush(stdout())
}
