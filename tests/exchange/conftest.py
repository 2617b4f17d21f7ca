from tests.support.api_fixtures import server  # noqa: F401
