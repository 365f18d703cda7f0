from ._james_stein import james_stein as james_stein
from ._linear import coverage as coverage
from ._linear import r_squared as r_squared
from ._nonlinear import nonlinear_z as nonlinear_z
