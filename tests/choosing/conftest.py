from tests.reports.conftest import browser, visit  # noqa: F401
from tests.support.api_fixtures import server as server
