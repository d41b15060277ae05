"""Times the server of `warc play`: the processor time to answer an order, and to play a tick."""

import json
import time
from statistics import median

from harness import make_parser, size

import warlang
from warlang.play import start
from warlang.play.server import answer

TICKS_A_SECOND = 10  # at normal speed
ARMIES = """
use microrts
map {side} x {side}
region West = (0, 0)..({third}, {last})
region East = ({last} - {third}, 0)..({last}, {last})
side blue {{ place {each} Ranged in West, control Rush }}
side red {{ place {each} Light in East, control Rush }}
{fog}
"""


def armies(units: int, fog: bool) -> warlang.Scenario:
    side = int(2.5 * units**0.5)
    numbers = {"side": side, "last": side - 1, "third": side // 3, "each": units // 2}
    return warlang.loads(ARMIES.format(**numbers, fog="fog" * fog))


def main() -> None:
    make_parser(__doc__).parse_args()
    print("| units | fog | an order to all, ms | a tick, ms | share of a core | kB a tick |")
    print("| --- | --- | --- | --- | --- | --- |")
    for units, fog in size([(20, False), (200, False), (200, True), (2000, False)], [(20, True)]):
        session, orders, ticks, sizes = start(armies(units, fog), seed=1), [], [], []
        while session.time < size(150, 2) and not session.result:
            messages = [(ticks, {"type": "advance", "until": session.time + 1})]
            if session.time % 10 == 0:
                order = {"units": [*range(units // 2)], "texts": ["AdvanceTo((9, 9))"]}
                messages.insert(0, (orders, {"type": "order", **order}))
            for times, message in messages:
                began = time.process_time()
                sent = json.dumps(answer(session, json.dumps(message | {"number": 1}).encode()))
                times.append(1000 * (time.process_time() - began))
                sizes.append(len(sent) / 1000)
        share = median(ticks) * TICKS_A_SECOND / 1000
        cells = (
            f"{median(orders):.1f}",
            f"{median(ticks):.1f}",
            f"{share:.0%}",
            f"{median(sizes):.0f}",
        )
        print("|", " | ".join([f"{units:,}", "yes" if fog else "no", *cells]), "|")


if __name__ == "__main__":
    main()
