"""Reviewers of a real Label Studio, by API and in a real browser, and a proxy that breaks imports."""

import os
import shutil
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

PASSWORD = "a-long-test-password"


class Account:
    """Signs up by the invite link, and takes tasks from the same stream as the page does."""

    def __init__(self, invite, email):
        self.email, self.url = email, invite.partition("/user/")[0]
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)
        self.http.get(invite)
        form = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        assert self.http.post(invite, data=form | {"how_find_us": "Other", "elaborate": "test"}).status_code == 302

    def call(self, method, path, body=None):
        response = self.http.request(method, path, json=body, headers={"X-CSRFToken": self.http.cookies["csrftoken"]})
        assert response.is_success, response.text
        return response.json() if response.content else None

    def next_task(self, link):
        response = self.http.get(f"/api/projects/{project_of(link)}/next")
        assert response.status_code in (200, 404), response.text
        return response.json() if response.is_success else None

    def answer(self, task, verdict="accept", skip=False, **texts):
        body = {"result": result_for(task, verdict, **texts), "lead_time": 4.0, "was_cancelled": skip}
        return self.call("POST", f"/api/tasks/{task['id']}/annotations/", body)

    def answer_all(self, link, verdict="accept"):
        answered = []
        while (task := self.next_task(link)) and len(answered) < 50:
            self.answer(task, verdict)
            answered.append(task)
        return answered

    def tasks(self, link):
        path = f"/api/tasks?project={project_of(link)}&fields=all&page_size=500"
        return sorted(self.call("GET", path)["tasks"], key=lambda task: task["id"])


def project_of(link):
    return int(link.split("/projects/")[1].split("/")[0])


def prefill_of(task):
    results = (item for prediction in task["predictions"] for item in prediction["result"])
    return {item["from_name"]: item["value"]["text"] for item in results}


def result_for(task, verdict, **texts):
    boxes = [
        {"from_name": name, "to_name": "about", "type": "textarea", "value": {"text": text}}
        for name, text in (prefill_of(task) | texts).items()
    ]
    choice = {"from_name": "verdict", "to_name": "about", "type": "choices", "value": {"choices": [verdict]}}
    return [*boxes, choice] if verdict else boxes


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        import pytest

        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield browser
        browser.close()


def open_as(browser, account, link):
    """A page that is logged in, shows the next task, and can reach nothing but the server."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    page.outside = []

    def block(route):
        page.outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(account.url) or "heidi-tips" in url, block)
    page.context.add_cookies([{"name": c.name, "value": c.value, "url": account.url} for c in account.http.cookies.jar])
    page.goto(link)
    await_task(page)
    return page


def await_task(page):
    page.wait_for_function("window.Htx?.task && !Htx.isLoading && !Htx.isSubmitting && Htx.annotationStore.selected")
    page.wait_for_selector(".ew-verdict input")
    page.wait_for_function(
        """() => {
            const shown = [...document.querySelectorAll('.ew-slot')].filter(slot => slot.offsetParent);
            const laidOut = image => image?.naturalWidth > 0 && image.getBoundingClientRect().width > 200;
            return shown.length && shown.every(slot => laidOut(slot.querySelector('img')));
        }"""
    )


def look(page, name):
    """EDITWRIGHT_SCREENSHOTS names a folder for pictures."""
    if os.environ.get("EDITWRIGHT_SCREENSHOTS"):
        page.screenshot(path=Path(os.environ["EDITWRIGHT_SCREENSHOTS"], f"studio-{name}.png"))


def submit(page, key):
    """The two keystrokes. Returns when the page has let go of the task."""
    task = page.evaluate("Htx.task.id")
    page.keyboard.press(key)
    page.wait_for_selector(".ew-verdict input:checked", state="attached")
    with page.expect_response(lambda r: r.request.method == "POST" and "/annotations" in r.url) as saved:
        page.keyboard.press("Control+Enter")
    assert saved.value.status == 201
    page.wait_for_function("id => Htx.noTask || Htx.task?.id !== id", arg=task)


class FaultyProxy:
    """In front of a server. `fault` strikes the next import: "504", "late", "lost" or a function to call."""

    def __init__(self, target):
        self.fault, self.imports = None, 0
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                fault = None
                if self.path.split("?")[0].endswith("/import") and "commit_to_project=false" not in self.path:
                    fault, proxy.fault = proxy.fault, None
                    proxy.imports += 1
                if callable(fault):
                    fault()
                if fault == "late" or callable(fault):
                    self.connection.recv(1)  # Returns when the client has hung up.
                    time.sleep(2)
                headers = {k: v for k, v in self.headers.items() if k.lower() not in ("host", "accept-encoding")}
                reply = httpx.Response(504)
                if fault != "lost":
                    url = target + self.path
                    reply = httpx.request(
                        self.command, url, content=body, headers=headers, timeout=120, trust_env=False
                    )
                self.send_response(504 if fault == "504" else reply.status_code)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(reply.content)

            do_GET = do_POST = do_PATCH = do_DELETE = relay

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *args: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
