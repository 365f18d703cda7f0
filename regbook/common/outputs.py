"""How a notebook's outputs are marked, so that a save can tell ours from the rest."""

MARK = "regbook shows"  # In an output's metadata, "explorer" or "progress".
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
