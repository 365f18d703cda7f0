"""A recording in Firefox. Playwright drives only its own build, so this speaks WebDriver BiDi."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing

import pytest
import websocket

import regbook as rb

ARROW_RIGHT = "\ue014"


@pytest.fixture
def ask(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Firefox on PATH")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);', encoding="utf-8")
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in firefox.stderr)))
            options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            with closing(
                websocket.create_connection(f"{address[0]}/session", 90, **options)
            ) as line:

                def asking(method, **params):
                    line.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(line.recv())["result"]

                asking("session.new", capabilities={})
                yield asking
        finally:
            firefox.terminate()


def test_a_key_moves_a_recording(ask, tmp_path):
    live = rb.explore.knn("mpg ~ wt", rb.load("mtcars"), k=5)
    live.save(tmp_path / "k.html")
    tab = ask("browsingContext.create", type="tab")["context"]
    ask(
        "browsingContext.navigate", context=tab, url=(tmp_path / "k.html").as_uri(), wait="complete"
    )

    def of_player(expression):
        code = f"regbook.start(document.querySelector('.regbook-player')).then((p) => {expression})"
        found = ask("script.evaluate", expression=code, target={"context": tab}, awaitPromise=True)
        return found["result"].get("value")

    before = of_player("(p.controls[0].input.focus(), p.stage.innerHTML)")
    presses = [{"type": kind, "value": ARROW_RIGHT} for kind in ("keyDown", "keyUp")]
    ask(
        "input.performActions",
        context=tab,
        actions=[{"type": "key", "id": "k", "actions": presses}],
    )
    live.set(k=6)
    assert of_player("p.stage.innerHTML") != before and of_player("p.stage.offsetHeight") > 100
    assert f"{live.values['training error']:.4g}" in of_player("p.numbers.textContent")
