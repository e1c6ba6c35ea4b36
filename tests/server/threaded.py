import contextlib
import threading
import time

from breakplay.server.serving import make_server, url_of


@contextlib.contextmanager
def serving(app, listener, **options):
    """Serve from another thread for as long as the block lasts. Gives the address."""
    server = make_server(app, **options)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        url = url_of(listener)
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.005)
            assert server.started
            yield url
        finally:
            server.should_exit = True
            thread.join()
