"""The bivariate normal distribution and its regression line."""

import numpy as np

from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import real
from regbook.explore.engine.explorer import Explorer, Values
from regbook.plot._style import BLUE, RED, draw_points, label_axes

__all__ = ["bivariate_normal"]


@styled
def bivariate_normal(rho: float = 0.5) -> Explorer:
    """Slide the correlation of two standard normal variables (Section 2.6.2).

    The regression line is flatter than the long axis of the density's ellipses.
    """
    x, noise = np.random.default_rng(0).standard_normal((2, 400))
    angle = np.linspace(0, 2 * np.pi, 120)
    ends = np.array([-3.5, 3.5])
    figure, ax = panels(height=4.2)
    ax.set(xlim=ends, ylim=ends, aspect="equal")
    label_axes(ax, "X (standard deviations)", "Y (standard deviations)")
    points = draw_points(ax, x, x, label="a sample", animated=True)
    rings = {r: ax.plot([], [], color=BLUE, linewidth=1.2, animated=True)[0] for r in (1, 2, 3)}
    rings[1].set_label("contours of the density")
    (axis,) = ax.plot(
        [], [], "--", color="black", linewidth=1.2, label="their long axis", animated=True
    )
    (line,) = ax.plot([], [], color=RED, label="regression line, E(Y | X)", animated=True)
    figure.legend(loc="outside right center")

    def update(rho: float) -> Values:
        spread = np.sqrt(1 - rho**2)
        points.set_ydata(rho * x + spread * noise)
        for radius, ring in rings.items():
            across, up = radius * np.cos(angle), radius * np.sin(angle)
            ring.set_data(across, rho * across + spread * up)
        axis.set_data(ends, np.sign(rho) * ends)
        axis.set_visible(rho != 0)
        line.set_data(ends, rho * ends)
        return {"slope of the regression line": rho, "Var(Y | X)": spread**2}

    return Explorer(figure, update, rho=real("correlation ρ", -0.99, 0.99, rho))
