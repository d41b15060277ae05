"""`warc play`: a person commands one side, in a browser or from Python."""

from warlang.play.opening import start
from warlang.play.server import serve
from warlang.play.session import Session

__all__ = ["Session", "serve", "start"]
