"""A relay on loopback between the browser and the app, which a test can cut."""

import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


class Network(socketserver.ThreadingTCPServer):
    daemon_threads, block_on_close, request_queue_size = True, False, 64

    def __init__(self, app_url):
        super().__init__(("127.0.0.1", 0), None)
        self.app, self.url = ("127.0.0.1", urlsplit(app_url).port), f"http://127.0.0.1:{self.server_address[1]}"
        self.up, self.browsers = True, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, browser, address):
        if self.up:
            self.browsers.append(browser)
            with socket.create_connection(self.app) as app:
                threading.Thread(target=_copy, args=(app, browser), daemon=True).start()
                _copy(browser, app)

    def drop(self):
        self.up = False
        for browser in self.browsers:
            with suppress(OSError):
                browser.shutdown(socket.SHUT_RDWR)

    def restore(self):
        self.up = True

    def __exit__(self, *error):
        self.drop()
        self.shutdown()
        self.server_close()
