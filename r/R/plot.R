# The core computes all points, ranges, ticks and colours. This draws them in base graphics.

plot.skewfit <- function(x, which = NULL, ask = NULL, ...) {
  plots <- plot_data(x, which, ...)
  if (ask %||% (dev.interactive(orNone = TRUE) && prod(par("mfcol")) < length(plots))) {
    before <- devAskNewPage(TRUE)
    on.exit(devAskNewPage(before))
  }
  for (plot in plots) {
    draw_plot(plot)
  }
  invisible(plots)
}

plot.skewfit_backtest <- plot.skewfit
plot.skewfit_comparison <- plot.skewfit

plot_data <- function(object, which = NULL, ...) {
  if (is.numeric(which)) {
    is_fit <- inherits(object, "skewfit")
    which <- (if (is_fit) .Call(C_plot_names, object) else names(plot_data(object)))[which]
  }
  .Call(C_plots, object, list(plots = which, ...))
}

draw_plot <- function(plot) {
  plot.new()
  log <- paste(c("x", "y")[c(plot$x$is_log, plot$y$is_log)], collapse = "")
  plot.window(plot$x$limits, plot$y$limits, log = log, xaxs = "i", yaxs = "i")
  for (layer in plot$layers) {
    draw_layer(layer, floor = if (plot$y$is_log) plot$y$limits[1] else 0)
  }
  axis(1, plot$x$ticks, plot$x$tick_labels)
  axis(2, plot$y$ticks, plot$y$tick_labels)
  box()
  title(plot$title, xlab = plot$x$label, ylab = plot$y$label)
  draw_legend(plot$layers)
}

make_fill_colour <- function(colour) {
  adjustcolor(colour, alpha.f = 0.35)
}

draw_layer <- function(layer, floor) {
  x <- layer$x
  y <- layer$y
  if (length(x) == 0) {
    return()
  }
  fill <- make_fill_colour(layer$colour)
  switch(layer$kind,
    line = lines(x, y, col = layer$colour, lty = layer$dash + 1, lwd = 2),
    points = points(x, y, col = layer$colour, pch = 20, cex = 0.7),
    bars = rect(x - layer$width / 2, floor, x + layer$width / 2, y, col = fill, border = NA),
    band = polygon(c(x, rev(x)), c(y, rev(layer$y_low)), col = fill, border = NA)
  )
}

draw_legend <- function(layers) {
  labelled <- layers[nzchar(names(layers))]
  if (length(labelled) == 0) {
    return()
  }
  kinds <- vapply(labelled, `[[`, "", "kind")
  colours <- vapply(labelled, `[[`, "", "colour")
  legend(find_legend_position(layers),
    legend = names(labelled), bty = "n", cex = 0.8, lwd = 2,
    col = ifelse(kinds %in% c("bars", "band"), make_fill_colour(colours), colours),
    lty = ifelse(kinds == "line", vapply(labelled, `[[`, 0, "dash") + 1, 0),
    pch = c(line = NA, points = 20, bars = 15, band = 15)[kinds]
  )
}

find_legend_position <- function(layers) {
  x <- grconvertX(unlist(lapply(layers, `[[`, "x")), to = "npc")
  y <- grconvertY(unlist(lapply(layers, `[[`, "y")), to = "npc")
  point_counts <- c(
    topright = sum(x > 0.65 & y > 0.7), topleft = sum(x < 0.35 & y > 0.7),
    bottomright = sum(x > 0.65 & y < 0.3), bottomleft = sum(x < 0.35 & y < 0.3)
  )
  names(which.min(point_counts))
}
