"""Controllers in the formats of other tools."""

from warlang.export.btcpp import to_btcpp
from warlang.export.dot import to_dot
from warlang.export.svg import to_svg

__all__ = ["to_btcpp", "to_dot", "to_svg"]
