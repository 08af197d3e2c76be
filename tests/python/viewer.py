"""Runs `cugrab view` for a test."""

import http.client
import json
import re
import signal
import subprocess
import time
import urllib.parse

SMALL = ["-c", "sim", "--set", "Width=640", "--set", "Height=480"]


def eventually(condition):
    """The limit is there to end a hang, and says nothing of speed."""
    give_up = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < give_up, "that never came true"
        time.sleep(0.02)
    return result


class Viewer:
    def __init__(self, folder, *arguments):
        self._log = folder / "view.log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                ["cugrab", "view", "--port", "0", "--json", *arguments],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.url = eventually(self._printed_url)[1]
        address = urllib.parse.urlsplit(self.url)
        self.port = address.port
        self.token = address.query.removeprefix("token=")

    def _printed_url(self):
        assert self._process.poll() is None, self._log.read_text()
        return re.search(r"Open (\S+)\n", self._log.read_text())

    def ask(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def post(self, what, camera=0, **body):
        path = f"/cameras/{camera}/{what}"
        return self.ask(path, json.dumps(body), Content_Type="application/json")

    def set(self, name, value="", camera=0):
        return self.post("features", camera, name=name, value=value)

    def levels(self, query=""):
        return json.loads(eventually(lambda: self.ask(f"/cameras/0/levels?{query}").body))

    def feature(self, name, camera=0):
        features = json.loads(self.ask(f"/cameras/{camera}/features").body)
        return next(feature["value"] for feature in features if feature["name"] == name)

    def camera(self):
        return json.loads(self.ask("/state").body)["cameras"][0]

    def picture(self, query=""):
        response = eventually(
            lambda: (r := self.ask(f"/cameras/0/picture?{query}")).status != 204 and r
        )
        assert response.status == 200, response.body
        response.about = json.loads(response.headers["X-Picture"])
        return response

    def await_end(self):
        """Waits for the run to reach its limit, and returns the summary."""
        self._summary = self._process.communicate(timeout=30)[0]
        return self.stop()

    def stop(self):
        """Returns the summary."""
        if self._process.returncode is None:
            self._process.send_signal(signal.SIGINT)
            try:
                self._summary = self._process.communicate(timeout=30)[0]
            finally:
                self._process.kill()
        assert self._process.returncode == 0, self._log.read_text()
        return json.loads(self._summary)
