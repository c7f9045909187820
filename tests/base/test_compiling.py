from speechmani.base import compiled


def test_a_loop_compiles_when_numba_has_nowhere_to_cache_it():
    # Numba finds no cache folder for code without a file, as for a read-only installation.
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert compiled(namespace["double"])(21) == 42
