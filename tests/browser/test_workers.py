from tests.browser import lanes
from tests.support import browser


def test_the_lanes_stream_to_the_browser_from_celery_workers(migrated_scaled, serve, standin, page):
    server = serve(**migrated_scaled)
    server.add_worker()
    server.add_worker()
    browser.create_first_account(page, server)
    browser.connect_model(page, standin)
    lanes.team(page, standin)
    lanes.specialist(page, standin)
    lanes.earlier_run(page, standin)
    lanes.desk(page, standin)
    lanes.workflow(page, standin)
