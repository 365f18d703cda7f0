"""A move of the k slider beside the usual way: `interact`, with a refit and a new figure.

Each public function gives `(ours, {peer name: callable})`. Every callable makes one move, to the
next of the same values of k, and returns the training error then shown, as an array.
"""

import inspect
from contextlib import contextmanager
from io import BytesIO
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from in_lab import chromium, run_all, serving, write_notebook
from playwright.sync_api import sync_playwright

import regbook as rb

START = 20
KEYS = ["ArrowRight"] * 5 + ["ArrowLeft"] * 5  # Each changes the digits shown.

# The peer prints its number to the four digits that the readout shows.
OURS = f'rb.explore.knn("siri ~ abdomen", men, k={START})'
PEER = f"""
from ipywidgets import IntSlider, interact

choice = rb.choose_k("siri ~ abdomen", men, 100)

@interact(k=IntSlider({START}, 1, 100))
def show(k):
    print(f"training error {{_refit_and_draw(men, choice, k)[1]:.4g}}")
    plt.show()
"""
# The key is pressed inside the page, so that a move includes only one round trip to the driver.
PRESS = """(root, key) => {
    const source = root.querySelector("img").src;
    const text = () => root.textContent.match(/training error ?([\\d.]+)/)?.[1];
    const before = text();
    const moved = new Promise((resolve, reject) => {
        const watcher = new MutationObserver(() => {
            const picture = root.querySelector("img");
            if (!picture || picture.src === source || !text() || text() === before) return;
            watcher.disconnect();
            picture.decode().then(() => resolve(Number(text())));
        });
        watcher.observe(root, { attributes: true, childList: true, subtree: true });
        setTimeout(reject, 30000, "The picture did not change.");
    });
    root.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", { key }));
    return moved;
}"""


def slider_move_in_kernel():
    """From a new k to an encoded picture, on bodyfat. Both sides have the error curves ready."""
    men = rb.load("bodyfat")
    explorer = rb.explore.knn("siri ~ abdomen", men, k=START)
    choice = rb.choose_k("siri ~ abdomen", men, 100)
    our_ks, peer_ks = (cycle(range(START + 1, 101)) for _ in range(2))

    def ours():
        explorer.set(k=next(our_ks))
        return np.array([explorer.values["training error"]])

    def peer():
        figure, error = _refit_and_draw(men, choice, next(peer_ks))
        figure.savefig(BytesIO(), format="png", bbox_inches="tight")  # as a notebook does
        plt.close(figure)
        return np.array([error])

    return ours, {"refit and new figure": peer}


def key_press_to_picture():
    """From an arrow key to a decoded picture, in JupyterLab in Chromium. Yields the pair."""
    with TemporaryDirectory() as folder, _lab(Path(folder)) as address, sync_playwright() as driver:
        page = run_all(chromium(driver), address)
        ours, peer = (_presser(page, name) for name in (".regbook-explorer", ".widget-interact"))
        yield ours, {"interact": peer}


def _refit_and_draw(men, choice, k):
    """Draw the explorer's two panels afresh."""
    fit = rb.knn("siri ~ abdomen", men, k)
    grid = np.linspace(men.abdomen.min(), men.abdomen.max(), 300)
    figure, (ax, errors) = plt.subplots(1, 2, figsize=(8.6, 3.6))
    ax.plot(men.abdomen, men.siri, "o")
    ax.plot(grid, fit.predict({"abdomen": grid}))
    ax.set(xlabel="abdomen", ylabel="siri")
    errors.plot(choice.training_errors, "--", label="training")
    errors.plot(choice.errors, label="leave-one-out")
    errors.axvline(k)
    errors.set(xlabel="k", ylabel="mean squared error", xscale="log")
    errors.legend(loc="lower right")
    return figure, np.mean(fit.resid**2)


def _presser(page, selector):
    page.locator(f"{selector} img").wait_for()
    root, keys = page.locator(selector).element_handle(), cycle(KEYS)
    return lambda: np.array([root.evaluate(PRESS, next(keys))])


@contextmanager
def _lab(folder):
    """Serve a notebook that has both sliders, and give its address."""
    start = "import matplotlib.pyplot as plt, numpy as np, regbook as rb; men = rb.load('bodyfat')"
    draw = inspect.getsource(_refit_and_draw)
    write_notebook(folder / "sliders.ipynb", start, draw, OURS, PEER)
    with serving(folder, ["jupyterlab", "--LabApp.default_url=/lab/tree/sliders.ipynb"]) as address:
        yield address
