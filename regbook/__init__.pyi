from . import explore as explore
from . import plot as plot
from . import simulate as simulate
from .models.generalized import glm as glm
from .models.linear import lm as lm
