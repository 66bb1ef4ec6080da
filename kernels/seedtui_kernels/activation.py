"""tanh on vectors. Numba's own is a scalar call, which would cost more than all the rest."""

from seedtui_kernels.compiling import helper
from seedtui_kernels.vectors import Vector, clamp, fma

TANH_ERROR = 6e-7
"""The most by which `tanh` differs from the true function, for any input."""

# A minimax fit of x P(x²) / Q(x²), clamped where it reaches 1. With one term fewer it is
# good to 2e-6, which moves two of Thornbury's 300 scores by a patient.
_CLAMP = 8.0
_P1, _P2, _P3 = 0.12880508884189928, 0.002902698647779837, 1.091258599338564e-05
_Q1, _Q2 = 0.46213677736557096, 0.023617312402774013
_Q3, _Q4 = 0.0002318723516371917, 2.2959564089317483e-07


@helper
def tanh(unclamped: Vector) -> Vector:
    x = clamp(unclamped, -_CLAMP, _CLAMP)
    square = x * x
    above = fma(fma(fma(square, _P3, _P2), square, _P1), square, 1.0)
    below = fma(fma(fma(fma(square, _Q4, _Q3), square, _Q2), square, _Q1), square, 1.0)
    return x * above / below


@helper
def sigmoid(x: Vector) -> Vector:
    return fma(tanh(x * 0.5), 0.5, 0.5)
