"""Carries Selenium's commands to Firefox over its own protocol, Marionette, since Debian has no geckodriver."""

import json
import socket
from typing import Any

from selenium.common.exceptions import WebDriverException

# Selenium's name for a command, and Marionette's. Both give the parameters the same names.
COMMANDS = {
    "newSession": "WebDriver:NewSession",
    "quit": "Marionette:Quit",
    "get": "WebDriver:Navigate",
    "getCurrentUrl": "WebDriver:GetCurrentURL",
    "goBack": "WebDriver:Back",
    "refresh": "WebDriver:Refresh",
    "w3cExecuteScript": "WebDriver:ExecuteScript",
    "w3cExecuteScriptAsync": "WebDriver:ExecuteAsyncScript",
    "findElement": "WebDriver:FindElement",
    "findElements": "WebDriver:FindElements",
    "w3cGetActiveElement": "WebDriver:GetActiveElement",
    "clickElement": "WebDriver:ElementClick",
    "clearElement": "WebDriver:ElementClear",
    "sendKeysToElement": "WebDriver:ElementSendKeys",
    "getElementRect": "WebDriver:GetElementRect",
    "getElementText": "WebDriver:GetElementText",
    "getElementProperty": "WebDriver:GetElementProperty",
    "actions": "WebDriver:PerformActions",
    "screenshot": "WebDriver:TakeScreenshot",
}


class Marionette:
    """A `command_executor` for webdriver.Remote. A message is its length, a colon and JSON."""

    def __init__(self, port: int) -> None:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()

    def receive(self) -> Any:
        length = b""
        while (character := self.stream.read(1)) != b":":
            if not character:
                raise WebDriverException("Firefox has ended")
            length += character
        return json.loads(self.stream.read(int(length)))

    def ask(self, command: str, **parameters: Any) -> Any:
        text = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(text), text))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise WebDriverException(f"{error['error']}: {error['message']}")
        return result["value"] if isinstance(result, dict) and list(result) == ["value"] else result

    def execute(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        extra = {"full": False} if command == "screenshot" else {}
        return {"value": self.ask(COMMANDS[command], **({} if command == "newSession" else parameters), **extra)}

    def in_browser(self, script: str, *arguments: Any) -> Any:
        """Runs a script in the browser's own window, rather than in the page."""
        self.ask("Marionette:SetContext", value="chrome")
        try:
            return self.ask("WebDriver:ExecuteScript", script=script, args=arguments)
        finally:
            self.ask("Marionette:SetContext", value="content")

    def close(self) -> None:
        self.stream.close()
