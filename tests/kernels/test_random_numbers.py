import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedtui_kernels.networks import Scales, initial_networks
from seedtui_kernels.patients import make_patients
from tests.kernels import twins

streams = st.integers(0, 2**34)


def test_the_twin_stream_starts_as_published():
    stream = twins.Stream(101)
    found = [stream.uniform() for _ in range(3)]
    assert found == pytest.approx([0.13564786, 0.76480195, 0.54060831], abs=5e-9)


def test_the_first_draw_has_the_published_patients():
    inputs, outcomes = make_patients(np.array([101]), 4000, 0.9)
    assert inputs[0, 0] == pytest.approx([0.1856316, -0.6906494, 0], abs=1e-7)
    assert (outcomes.sum(), (inputs[0, :, 2] == outcomes[0]).sum()) == (1775, 3793)


@given(stream=streams, count=st.integers(1, 200), shortcut=st.floats(0, 1))
def test_patients_match_the_twin(stream, count, shortcut):
    inputs, outcomes = make_patients(np.array([3, stream]), count, shortcut)
    twin_inputs, twin_outcomes = twins.patients(stream, count, shortcut)
    np.testing.assert_allclose(inputs[1], twin_inputs, rtol=2e-7)
    assert np.array_equal(outcomes[1], twin_outcomes)


@given(stream=streams, inputs=st.integers(1, 6), hidden=st.integers(1, 6), size=st.floats(0.01, 9))
def test_initial_weights_match_the_twin(stream, inputs, hidden, size):
    scales = Scales(size, 0.3, 1.1, 0.2)
    networks = initial_networks(np.array([stream]), inputs, hidden, scales)
    units, output_bias = twins.initial(twins.Stream(stream), inputs, hidden, scales)
    np.testing.assert_allclose(networks.units[0], units, rtol=2e-7)
    np.testing.assert_allclose(networks.output_bias[0], output_bias, rtol=2e-7)
