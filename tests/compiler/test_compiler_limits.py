"""Each limit is accepted, and one past it is refused, with little memory."""

import subprocess
import sys
from pathlib import Path

import pytest

import warlang

DUEL = Path(__file__).with_name("duel.war").read_text("utf-8")
MEMORY_CAP = 2 * 1024**3


def lines(count, line):
    return "".join(line(n) + "\n" for n in range(count))


def with_map(text):
    return DUEL.replace("map 4 x 2", text)


def picture(width, height):
    return with_map('map """\n' + ("." * width + "\n") * height + '"""')


def queries(depth):
    return DUEL + "condition C = " + "any(enemies where " * depth + "fighter" + ")" * depth


def doubling(count):
    """A condition of about 2 ** count nodes."""
    return (
        DUEL
        + "condition C0 = me.fighter\n"
        + lines(count, lambda n: f"condition C{n + 1} = C{n} or C{n}")
    )


def many_queries(units):
    return " or ".join(f"count({units} where hp > {n}) > 1" for n in range(100))


def used_primitives(count):
    declared = lines(count - 1, lambda n: f"condition C{n} = me.hp > {n}")
    return DUEL + declared + "tree T { sequence {\n" + lines(count - 1, lambda n: f"C{n}") + "} }"


# For each: the text of a given size, the limit, and part of the refusal.
LIMITS = {
    "map width": (lambda n: with_map(f"map {n} x 2"), 512, "at most 512"),
    "picture width": (lambda n: picture(n, 2), 512, "too large"),
    "picture height": (lambda n: picture(4, n), 512, "too large"),
    "units": (
        lambda n: with_map("map 99 x 99\nregion All = (0, 1)..(98, 98)").replace(
            "place Light at (0, 0)", f"place {n - 1} Light in All"
        ),
        4096,
        "more than 4,096 units",
    ),
    "ticks": (lambda n: DUEL + f"limit {n} ticks", 10**7, "at most 10000000"),
    "stats": (lambda n: DUEL + f"unit U {{ hp {n} }}", 10**7, "at most 10000000"),
    "numbers": (lambda n: DUEL + f"let N = {n}", 10**15, "too large"),
    "references": (
        lambda n: DUEL + "let N0 = 1\n" + lines(n, lambda i: f"let N{i + 1} = N{i}"),
        100,
        "more than 100 deep",
    ),
    "nesting through references": (
        lambda n: DUEL + f"tree A {{ {'not ' * 50}Idle }}\ntree B {{ {'not ' * (n - 50)}A }}",
        100,
        "more than 100 levels",
    ),
    "one level for each reference": (
        lambda n: (
            DUEL
            + "tree T0 { not Idle }\n"
            + lines(n - 1, lambda i: f"tree T{i + 1} {{ not T{i} }}")
        ),
        100,
        "more than 100",
    ),
    "leaves": (lambda n: DUEL + f"tree T {{ repeat {n} {{ Idle }} }}", 100_000, "100,000 leaves"),
    "targets": (
        lambda n: (
            DUEL
            + "target Same(who: unit): unit = who\naction Go(who: unit) = approach(who)\n"
            + f"tree T {{ repeat {n} {{ Go({'Same(' * 19}me{')' * 20} }} }}"
        ),
        50_000,
        "1,000,000 targets",
    ),
    "start": (
        lambda n: (
            DUEL + f"tree T {{ repeat {n - 2} {{ Idle }} }}\nevolve tree for blue {{ start T }}"
        ),
        50_000,
        "50,000 nodes",
    ),
    "expanded expression": (doubling, 9, "more than 2,000 parts"),
    "set queries": (queries, 3, "more than 3 set queries"),
    "primitives in use": (used_primitives, 256, "more than 256 primitives"),
    "lines": (lambda n: DUEL + "#\n" * (n - DUEL.count("\n")), 200_000, "200,000 lines"),
    "parameters": (
        lambda n: DUEL + f"condition C({', '.join(f'p{i}: bool' for i in range(n))}) = true",
        16,
        "more than 16 parameters",
    ),
    "rules": (
        lambda n: DUEL + "rules R {\n" + lines(n, lambda i: f"rule r{i} {{ then Idle }}") + "}",
        1000,
        "more than 1,000 rules",
    ),
    "win lines": (lambda n: DUEL + "win blue when false\n" * n, 64, "more than 64 `win`"),
    "measures": (
        lambda n: (
            DUEL
            + "evolve tree for blue {\n"
            + lines(n, lambda i: f"measure m{i} = 1 in 0..2")
            + "}"
        ),
        4,
        "more than 4 measures",
    ),
}

BOMBS = {
    "repeats": DUEL + "tree T { " + "repeat 1000000 { " * 50 + "Idle" + " }" * 51,
    "trees": DUEL
    + "tree T0 { Idle }\n"
    + lines(90, lambda n: f"tree T{n + 1} {{ sequence {{ T{n}, T{n} }} }}"),
    "arguments": DUEL
    + "let Most = 100000000000000\ntree T0(n: 0..Most) { Idle }\n"
    + lines(
        40,
        lambda n: f"tree T{n + 1}(n: 0..Most) {{ sequence {{ T{n}(2 * n), T{n}(2 * n + 1) }} }}",
    )
    + "tree Top = T40(1)",
    "targets": DUEL
    + "target Two(a: unit, b: unit): unit = if a.hp > 1 then a else b\n"
    + "tree T0(who: unit) { approach(who) }\n"
    + lines(60, lambda n: f"tree T{n + 1}(who: unit) = T{n}(Two(who, who))")
    + "tree Top = T60(me)",
    "choices": DUEL
    + "tree T0(who: unit) { approach(who) }\n"
    + lines(60, lambda n: f"tree T{n + 1}(who: unit) = T{n}(if me.hp > 1 then who else who)")
    + "tree Top = T60(me)",
    "expressions": doubling(90),
    "comments": DUEL + "#\n" * 7_500_000,
    "primitives to compile": DUEL
    + lines(20, lambda n: f"condition C{n} = {many_queries('enemies')}")
    + "evolve tree for blue",
    "win lines to compile": DUEL + f"win blue when {many_queries('red')}\n" * 20,
    "squares": DUEL + "let N0 = 1.1\n" + lines(90, lambda n: f"let N{n + 1} = N{n} * N{n}"),
    "waves": with_map("map 9 x 9\nregion All = (0, 1)..(8, 8)").replace(
        "place Light at (0, 0)", "place 999999999999 Light in All every 1 tick times 4096"
    ),
    "references": DUEL + "let N0 = 1\n" + lines(20_000, lambda n: f"let N{n + 1} = N{n}"),
    "errors": DUEL + lines(20_000, lambda n: f"let N{n} = Missing{n}"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_limit_itself_is_accepted(name):
    make, limit, _ = LIMITS[name]
    assert warlang.loads(make(limit)).sides == ("blue", "red")


def check_with_capped_memory(paths):
    if sys.platform != "linux":
        pytest.skip("only Linux can cap a process's memory")
    import resource

    return subprocess.run(
        [sys.executable, "-P", "-m", "warlang", "check", *paths],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize("name", LIMITS)
def test_one_past_the_limit_is_refused(name, tmp_path):
    make, limit, refusal = LIMITS[name]
    (tmp_path / "big.war").write_text(make(limit + 1))
    done = check_with_capped_memory([tmp_path / "big.war"])
    assert (done.returncode, done.stderr.count(": error: ")) == (1, 1)
    assert refusal in done.stderr


@pytest.mark.parametrize("name", BOMBS)
def test_a_short_text_that_would_expand_hugely_is_refused(name, tmp_path):
    (tmp_path / "big.war").write_text(BOMBS[name])
    done = check_with_capped_memory([tmp_path / "big.war"])
    assert done.returncode == 1
    assert done.stderr.startswith(f"{tmp_path / 'big.war'}:")


def test_imported_files(tmp_path):
    for n in range(257):
        (tmp_path / f"{n}.war").write_text(f'use "{n - 1}.war"' if n else "let Last = 1")
    assert "Last" in warlang.loads(DUEL + 'use "255.war"', folder=tmp_path).model.names
    with pytest.raises(warlang.WarError, match="more than 256 files"):
        warlang.loads(DUEL + 'use "256.war"', folder=tmp_path)


def test_the_largest_controller_and_expression_play():
    total = " + ".join(["1"] * 990)
    scenario = warlang.loads(
        DUEL
        + f"condition Long = me.max_hp + {total} == 994\n"
        + "tree Wide { sequence { repeat 99998 { Long }, AttackClosestEnemy } }\n"
        + f"tree Deep {{ {'not ' * 100}AttackClosestEnemy }}"
    )
    assert list(scenario.evaluate(["Wide", "Deep"])) == [scenario.play()] * 2


def test_a_long_chain_of_choices_among_actions_plays():
    chain = "".join(f"if me.x == {50 + n} then wait(1 tick) else " for n in range(97))
    scenario = warlang.loads(DUEL + f"action Last = {chain}AttackClosestEnemy\ntree T {{ Last }}")
    assert scenario.evaluate(["T"])[0] == scenario.play()


def test_branches_that_share_a_query_do_not_multiply_the_code():
    either = " or ".join(f"(me.hp > {n} and it)" for n in range(5))
    nested = "Either(" * 10 + "any(enemies)" + ")" * 10
    scenario = warlang.loads(DUEL + f"condition Either(it: bool) = {either}\ntree T {{ {nested} }}")
    assert "".join(scenario.model.code.primitives).count("\n") < 1_000
