"""Texts do not count when figures are compared, so this looks at them."""


def is_labelled(given, got, expected):
    if not getattr(got, "axes", None):
        return "Return the figure, with your lines drawn in it."
    axes = got.axes[0]
    faults = []
    if not (axes.get_xlabel().strip() and axes.get_ylabel().strip()):
        faults.append("Label both axes.")
    names, wanted = names_from_the_top(axes), names_from_the_top(expected.axes[0])
    if not axes.get_legend() or len(names) != len(wanted) or not all(map(str.__contains__, names, wanted)):
        faults.append("Add a legend that gives each line the name of its activation.")
    return 1 - len(faults) / 2, " ".join(faults)


def names_from_the_top(axes):
    """By height, so that a line with slightly wrong values does not lose these points too."""
    lines = [line for line in axes.lines if len(line.get_ydata())]
    lines.sort(key=lambda line: -sum(line.get_ydata()) / len(line.get_ydata()))
    return [line.get_label().lower() for line in lines]
