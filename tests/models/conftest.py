from tests.support.api_fixtures import server as server
