"""Pages and plots of whatever the core can report on."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from . import _core
from ._paths import Path, encoded

_DASHES = ("solid", "dashed", "dotted", "dashdot")


class Axis(NamedTuple):
    label: str
    is_log: bool
    low: float
    high: float
    ticks: list[float]
    tick_labels: list[str]


class Layer(NamedTuple):
    """A "line", "points", "bars" of a `width`, or a "band" from `y_low` to `y`."""

    kind: str
    label: str
    x: list[float]
    y: list[float]
    y_low: list[float]
    width: float
    colour: str
    dash: int


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    x: Axis
    y: Axis
    layers: list[Layer]


class Reportable(ABC):
    """Gives `report`, `plot` and `plot_data`. Each takes a `seed` and `threads`."""

    @abstractmethod
    def _report(self, options: dict[str, Any]) -> _core.Report: ...

    def report(self, path: Path, **options: Any) -> None:
        """Writes one self-contained HTML page or, if `path` ends in .svg, the plots alone.

        `plots` picks plots by name. By default there are all that apply.
        """
        target = encoded(path)
        ending = os.fsdecode(os.path.splitext(target)[1]).lower()
        if ending not in ("", ".html", ".htm", ".svg"):
            raise _core.InputError(
                f"a report is .html or .svg, not {ending}; for other pictures, use plot().savefig()"
            )
        page = self._report(options)
        _core.write_file(target, page.svg() if ending == ".svg" else page.html())

    def plot_data(self, *names: str, **options: Any) -> dict[str, Plot]:
        """The numbers behind the named plots, or all that apply, for drawing in any library."""
        page = self._report({"plots": list(names), **options})
        plots = {
            name: Plot(name, title, caption, Axis(*x), Axis(*y), [Layer(*raw) for raw in layers])
            for name, title, caption, x, y, layers in page.plots()
        }
        if not plots:
            raise _core.InputError(
                " ".join(["there is nothing to plot.", page.verdict, *page.notes])
            )
        return plots

    def plot(self, *names: str, ax: Any = None, **options: Any) -> Any:
        """Draws the named plots, or all that apply, with matplotlib, and returns the figure.

        Args:
            *names: Such as "qq", "worm" or "profile:df".
            ax: The axes to draw a single plot on. By default there is a new figure.
        """
        plots = list(self.plot_data(*names, **options).values())
        if ax is not None:
            if len(plots) > 1:
                raise _core.InputError("ax holds one plot, so name just one")
            _draw(plots[0], ax)
            return ax.figure

        from matplotlib import pyplot

        columns = min(len(plots), 2)
        rows = -(-len(plots) // columns)
        figure = pyplot.figure(figsize=(5 * columns, 3.6 * rows), layout="constrained")
        for place, plot in enumerate(plots, 1):
            _draw(plot, figure.add_subplot(rows, columns, place))
        return figure


def _draw(plot: Plot, ax: Any) -> None:
    def plain(text: str) -> str:
        return text.replace("$", r"\$")  # or matplotlib reads mathematics

    legend = []
    for layer in plot.layers:
        x, y, colour = layer.x, layer.y, layer.colour
        if layer.kind == "line":
            width = 0.7 if len(x) > 600 else 1.5
            (drawn,) = ax.plot(x, y, color=colour, linestyle=_DASHES[layer.dash], linewidth=width)
        elif layer.kind == "points":
            (drawn,) = ax.plot(x, y, ".", color=colour, markersize=3 if len(x) > 600 else 6)
        elif layer.kind == "bars":
            drawn = ax.bar(x, y, layer.width, color=colour, alpha=0.5)
        else:
            drawn = ax.fill_between(x, layer.y_low, y, color=colour, alpha=0.2, linewidth=0)
        if layer.label:
            legend.append((drawn, plain(layer.label)))
    ax.set(
        title=plain(plot.title),
        xscale="log" if plot.x.is_log else "linear",
        yscale="log" if plot.y.is_log else "linear",
    )
    for own, axis in ((ax.xaxis, plot.x), (ax.yaxis, plot.y)):
        own.set_label_text(plain(axis.label))
        own.set_ticks(axis.ticks, [plain(label) for label in axis.tick_labels])
        own.set_ticks([], minor=True)
    ax.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    if legend:
        ax.legend(*zip(*legend, strict=True), fontsize="small")
