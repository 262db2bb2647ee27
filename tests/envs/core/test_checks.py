import numpy as np
import pytest

from bordsport.envs import InputError
from bordsport.envs.core.checks import flag, items, keyed, one_of, whole_number


def test_numpy_values_come_back_as_python_values():
    assert type(whole_number("n", np.uint8(3), 0, 3)) is int
    assert flag("on", np.True_) is True
    assert type(one_of("seat", np.int64(1), (0, 1))) is int
    assert items("row", np.arange(2), 2) == [0, 1]


@pytest.mark.parametrize(
    ("check", "arguments", "message"),
    [
        (whole_number, (4, 0, 3), "it must be a whole number from 0 to 3, not 4"),
        (whole_number, (True, 0, 3), "not True"),
        (whole_number, (2.0, 0, 3), "not 2.0"),
        (flag, ("false",), "it must be True or False, not 'false'"),
        (one_of, ("c", ("a", "b")), "it must be one of 'a', 'b', not 'c'"),
        (one_of, (True, (0, 1)), "not True"),
        (one_of, (np.zeros(2), (0, 1)), "it must be one of"),
        (one_of, ([0, [1]], (0, 1)), "it must be one of"),
        (items, ("ab",), "it must be a list"),
        (items, ({1, 2},), "it must be a list"),
        (items, ([1], 2), "it must have 2 entries, not 1"),
        (keyed, ([], ["a"]), "it must be a mapping"),
        (keyed, ({"c": 1}, ["a"], ["b"]), "unknown key 'c' in it; the keys are a, b"),
        (keyed, ({"b": 1}, ["a"], ["b"]), "it lacks the key 'a'"),
    ],
)
def test_a_refusal_names_the_value_and_what_would_do(check, arguments, message):
    with pytest.raises(InputError, match=message):
        check("it", *arguments)


def test_a_huge_value_gets_a_short_message():
    with pytest.raises(InputError, match=r"^.{,100}$"):
        one_of("it", "x" * 10_000, ("a",))
