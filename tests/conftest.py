import pytest
from hypothesis import HealthCheck, settings

import slufst

# Seeded, and with no deadline because a first call may compile.
settings.register_profile("slufst", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("slufst")


@pytest.fixture(scope="session")
def trip_models():
    """A model of `toys.trips` for each tagger that needs no extra."""
    from tests.toys import trips

    return {tagger: slufst.train(trips(), tagger=tagger) for tagger in ("hmm", "crf")}


@pytest.fixture(params=["hmm", "crf"])
def trip_model(request, trip_models):
    return trip_models[request.param]


@pytest.fixture(scope="module")
def no_review():
    """Enumeration knows the search's probabilities, not the doubts that come after."""
    from slufst.review.reviewer import Reviewer

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Reviewer, "review", lambda _, result, *__: result)
        yield
