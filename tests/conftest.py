import signal

import pytest

from tests.report.viewer_support import chromium

pytest.register_assert_rewrite("tests.adapters.bridge_support")

# A shell ignores Ctrl-C in a background job, and so would every command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
