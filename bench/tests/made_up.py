"""Result files made from known curves."""

K, M = 1 << 10, 1 << 20


def curve(kernel, sizes, best, metric="ns", threads=1, pages="small", ops=lambda size: "", median=None):
    """Unless told otherwise, a neighbour makes the median a fifth worse than the best sample."""
    lines = ""
    for size in sizes:
        value = best(size)
        typical = median(size) if median else value / 1.2 if metric == "GB/s" else value * 1.2
        lines += (f"{kernel},{size},{threads},{pages},{metric},{ops(size)},{typical},{typical},"
                  f"{min(value, typical)},{max(value, typical)}\n")
    return lines


def text_of(*curves):
    return "kernel,size,threads,pages,metric,ops,mean,median,min,max\n" + "".join(curves)
