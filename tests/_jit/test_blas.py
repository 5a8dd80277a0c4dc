from threadpoolctl import threadpool_info, threadpool_limits

from rififi_lib._jit.blas import single_threaded_blas


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_of_overlapping_callers_leaves():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        first = single_threaded_blas()
        first.__enter__()
        with single_threaded_blas():
            first.__exit__(None, None, None)
            assert 1 in blas_threads() or not before
        assert blas_threads() == before
