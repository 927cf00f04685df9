"""A Matplotlib backend that keeps the figures a script would have shown on a screen."""

import os

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

try:
    # Old versions look for these here too.
    from matplotlib.backends.backend_agg import (  # noqa: F401
        new_figure_manager,
        new_figure_manager_given_figure,
    )
except ImportError:
    pass

__all__ = ["FigureCanvas", "show"]
_FOLDER = "/stillruns/out/figures"
_MOST = 100


def show(*args, **options):
    if not os.path.isdir(_FOLDER):
        os.makedirs(_FOLDER)
    for manager in Gcf.get_all_fig_managers():
        number = len(os.listdir(_FOLDER)) + 1
        if number <= _MOST:
            manager.canvas.figure.savefig("%s/figure-%03d.png" % (_FOLDER, number))
    # A person closes the windows before a blocking call returns.
    if options.get("block") is not False:
        Gcf.destroy_all()
