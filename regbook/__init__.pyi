from . import explore as explore
from . import plot as plot
from . import simulate as simulate
