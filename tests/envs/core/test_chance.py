import numpy as np
import pytest
from scipy.stats import chisquare

from bordsport.envs import InputError
from bordsport.envs.core.chance import MAX_SEED, Stream, as_seeds, below, next_seeds, random_bits, series, stream


def test_draw_gives_the_published_sequence_of_splitmix64():
    assert random_bits(as_seeds(0), np.arange(1, 4)).tolist() == [
        0xE220A8397B1DCDAF,
        0x6E789E6AA1B965F4,
        0x06C45D188009454F,
    ]
    assert random_bits(as_seeds(1234567), np.arange(1, 3)).tolist() == [6457827717110365317, 3203168211198807973]


def test_the_streams_and_what_is_derived_from_them_never_change():
    names = "DEAL COIN DICE AGENT SEAT NEXT_MATCH SERIES TRAINING EVALUATION SEARCH"
    assert [Stream[name] for name in names.split()] == list(range(1, 11))
    assert stream(as_seeds(0), Stream.DICE).tolist() == [0x06C45D188009454F]
    assert next_seeds(as_seeds(0)).tolist() == [6038094601263162090]
    assert series(0, np.arange(2)).tolist() == [283949297960700245, 7679224513536973917]


def test_draw_broadcasts_and_leaves_its_arguments_alone():
    keys, counters = as_seeds(5, 3), np.arange(4, dtype=np.uint64)
    table = random_bits(keys[:, None], counters)
    assert table.tolist() == [[random_bits(keys[row : row + 1], n)[0] for n in range(4)] for row in range(3)]
    assert (keys.tolist(), counters.tolist()) == ([5, 6, 7], [0, 1, 2, 3])


def test_below_covers_its_range_evenly():
    assert below(np.array([0, 2**63, 2**64 - 1], np.uint64), 6).tolist() == [0, 3, 5]
    assert below(np.full(3, 2**64 - 1, np.uint64), np.array([1, 2, 264])).tolist() == [0, 1, 263]
    assert chisquare(np.bincount(below(stream(as_seeds(0, 60_000), Stream.DICE), 6))).pvalue > 0.001


def test_series_share_no_matches():
    seeds = [series(seed, np.arange(1000), which) for seed in (0, 1) for which in (Stream.SERIES, Stream.TRAINING)]
    assert len(np.unique(seeds)) == 4000
    assert np.max(seeds) <= MAX_SEED


def test_every_seed_of_a_batch_is_a_seed_that_can_be_given():
    assert as_seeds(MAX_SEED - 1, 3).tolist() == [MAX_SEED - 1, MAX_SEED, 0]
    assert as_seeds(None)[0] != as_seeds(None)[0]


@pytest.mark.parametrize("seed", [-1, MAX_SEED + 1, 1.0, "1", True, [1]])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed must be a whole number"):
        as_seeds(seed)
