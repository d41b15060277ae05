"""The seeds of games. Those for different purposes are independent of each other."""

import hashlib
import secrets

MAX_SEED = 2**63 - 1


def fresh_seed() -> int:
    """A seed that is short enough to type again."""
    return secrets.randbelow(1_000_000)


def derived_seed(seed: int, purpose: str, index: int = 0) -> int:
    digest = hashlib.blake2b(f"{seed} {purpose} {index}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) & MAX_SEED


def game_seed(seed: int, is_held_out: bool, index: int) -> int:
    return derived_seed(seed, "held out" if is_held_out else "training", index)


def training_seeds(seed: int, count: int) -> list[int]:
    """The games that a search with this seed plays, and `warc run` too."""
    return [game_seed(seed, False, index) for index in range(count)]


def held_out_seeds(seed: int, count: int) -> list[int]:
    return [game_seed(seed, True, index) for index in range(count)]
