import itertools

from swinecat.common.parallel import ordered_map


def test_results_keep_their_order_and_input_is_read_only_a_little_ahead():
    endless = itertools.count()
    squares = ordered_map(lambda number: number**2, endless, workers=3)
    assert list(itertools.islice(squares, 100)) == [number**2 for number in range(100)]
    assert next(endless) < 110
