from ._parallel import parallel_coordinates as parallel_coordinates
from ._style import use_style as use_style
