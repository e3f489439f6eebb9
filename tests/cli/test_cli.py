import errno
import math
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from known import ANDERSON, CASELLA, MANN_AND_WU, NESSLER

import bmn
from bmn.cli.options import COUNT, DURATION
from bmn.cli.output import progress_bar
from bmn.engine.arrays import to_array, to_position
from bmn.engine.kernels.chance import shuffled_deals

GAME = (
    "deal deck status winner cards tricks lead_in_cards lead_in_tricks period_cards period_tricks"
)


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (["play", NESSLER], GAME),
        (["rewind", CASELLA, "--all"], GAME),
        (["hunt", "--games", "1e3"], "run games seconds best"),
        (["top"], f"{GAME} family finder found_at run source"),
        (["cycles", "--reachable"], "cycle position period_cards period_tricks deals example"),
        (["runs"], "run strategy seed games seconds"),
        (["show", NESSLER], f"{GAME} finder reproduce"),
        (["verify"], "checked failed"),
        (["stats", "--games", "100"], "games mean_cards mean_tricks first_player_wins tail_scale"),
        (["census", "--deck", "8:J1Q1"], "deals infinite cycles longest"),
        (["loops", "--deck", "20:J3Q2", "--batches", "1"], "cycles reachable deals"),
        (["report"], "out"),
        (["bench", "--time", "1ms", "--all"], "devices signature games_per_second"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_every_command_speaks_json_and_text(cli, few_cycles, command, keys):
    cli("hunt", "--games", 10)
    assert set(keys.split()) <= set(cli(*command, "--json").rows[0])
    text = cli(*command).out
    assert text.strip()
    assert not text.startswith("{")


@pytest.mark.parametrize(
    "arguments",
    [
        [NESSLER, "--json"],
        ["--json", NESSLER],
        ["--json", "--", NESSLER],
        [*NESSLER.split("/"), "--json"],
        ["--first", "1", NESSLER.lower(), "--json"],
        ["--first=2", *NESSLER.split("/")[::-1], "--json"],
    ],
)
def test_a_deal_is_taken_as_typed(cli, arguments):
    assert cli("play", *arguments).row["cards"] == 8344


def test_hands_that_look_like_options(cli):
    assert cli("play", "--json", "-j", "--k").row["deal"] == "-J/--K"
    assert cli("hunt", "--from", ANDERSON, "--games", 9, "--json").row["strategy"] == "breed"
    assert "--json" in cli("play", NESSLER, "--jsno", status=2).err


def test_trace(cli):
    *tricks, game = cli("play", "-J/Q--", "--trace", "--json").rows
    assert [(t["leader"], t["pile"], t["winner"], t["hand1"], t["hand2"]) for t in tricks] == [
        (1, "-QJ-", 1, "-QJ-", "-"),
        (1, "--Q", 1, "J---Q", ""),
    ]
    assert game["cards"] == tricks[-1]["cards"] == 7
    assert len(cli("play", CASELLA, "--trace", "--json").rows) == 4 + 62 + 1


def test_play_a_file(cli):
    Path("deals.txt").write_text(f"{NESSLER}\n--JZ/--Q\n{MANN_AND_WU}\n")
    result = cli("play", "--file", "deals.txt", "--max-tricks", 1100, "--json", status=2)
    assert [row["status"] for row in result.rows] == ["undecided", "finished"]
    assert "line 2" in result.err
    assert not Path("results.db").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play"], "no deal given"),
        (["play", NESSLER, "--file", "x"], "not both"),
        (["play", NESSLER, "--plot", "game.doc"], ".png"),
        (["play", NESSLER, "--plot", "no/game.png"], "no folder"),
        (["top", "--json", "--csv"], "only one of"),
        (["top", "--limit", "-1"], "limit must be at least 0"),
        (["top", "--limit", "1e30"], "limit must be at most"),
        (["top", "--deck", "tarot"], "unknown deck"),
        (["hunt", "--games", "1.5"], "whole number"),
        (["hunt", "--games", "0"], "games must be at least 1"),
        (["hunt", "--time", "soon"], "90s"),
        (["hunt", "--time", "0s"], "above 0"),
        (["hunt", "--time", "1:30"], "90s"),
        (["hunt", "--time", "1h30"], "90s"),
        (["hunt", "--threads", "0"], "threads"),
        (["hunt", "--seed", "1e19"], "seed must be at most"),
        (["hunt", "--resume"], "no run to resume"),
        (["hunt", "--resume", "7"], "no run to resume"),
        (["hunt", "--plugin", "nowhere.py"], "nowhere.py"),
        (["stats", "--deck", "7:J1"], "odd"),
        (["report", "--out", "results.db"], "is a database"),
        (["export", "--out", "results.db"], "no database"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, arguments, cause):
    result = cli(*arguments, status=2)
    assert cause in result.err
    assert result.out == ""


def test_a_resumed_run_keeps_its_settings(cli):
    cli("hunt", "--games", 100, "--seed", 1, "--deck", "camicia")
    assert "finished already" in cli("hunt", "--resume", "--seed", 1, "--deck", "40:J4Q4K4").err
    assert "--strategy" in cli("hunt", "--resume", "--strategy", "random", status=2).err
    assert "give --name" in cli("hunt", "--resume", "night", status=2).err
    assert "--seed" in cli("hunt", "--resume", 1, "--seed", 2, status=2).err
    cli("loops", "--batches", 1, "--seed", 1, "--deck", "camicia")
    for change in (["--deck", "standard"], ["--seed", 2], ["--from-known"], ["--store-all"]):
        assert f"this {change[0]}," in cli("loops", "--resume", *change, status=2).err
    resumed = cli("loops", "--resume", "--deck", "40:J4Q4K4", "--seed", 1)
    assert "built since the run was resumed" in resumed.out


def test_time_limits_a_stretch_and_resume_finishes_the_games(cli):
    options = ("--strategy", "climb", "--threads", 1, "--json")
    assert not cli("hunt", "--games", 400_000, "--time", "1ms", *options).row["finished"]
    assert cli("hunt", "--resume", *options).row["games"] == 400_000


def test_numbers_and_times():
    assert [COUNT(text) for text in ("1e9", "2.5e3", "1,000", "1_000_000", "9007199254740993")] == [
        10**9,
        2500,
        1000,
        10**6,
        2**53 + 1,
    ]
    assert [DURATION(text) for text in ("90s", "5m", "2h", "1h30m", "0.5", "1d")] == [
        90,
        300,
        7200,
        5400,
        0.5,
        86400,
    ]


def test_a_name_cannot_drive_the_terminal(cli):
    cli("hunt", "--games", 10, "--finder", "a\x1b[2J\nb")
    assert "a\\x1b[2J\\nb" in cli("top", "--ours").out


@pytest.mark.parametrize(
    ("command", "name", "inside"),
    [
        (["play", CASELLA], "game.svg", b"period: 62 tricks"),
        (["play", "J/-"], "game.png", b"PNG"),
        (["stats", "--games", "1e4"], "stats.svg", b"fitted tail"),
        (["stats", "--games", "1"], "stats.pdf", b"PDF"),
    ],
)
def test_plots(cli, command, name, inside):
    cli(*command, "--plot", name)
    assert inside in Path(name).read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "stats --games 100",
        "stats --games 100 --wins",
        "census --deck 8:J1Q1",
        "war stats --games 100",
        "war chain 2",
        "war rewind 1 4 2/5 3 6 --moves 1",
    ],
)
def test_a_plot_is_drawn_though_nobody_reads_the_output(cli, monkeypatch, command):
    def write(_):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    with monkeypatch.context() as patch, suppress(SystemExit):  # click exits by itself
        patch.setattr(sys, "stdout", SimpleNamespace(write=write, encoding="utf-8", isatty=bool))
        cli(*command.split(), "--plot", "plot.svg", status=1)
    assert "<svg" in Path("plot.svg").read_text("utf-8")


@pytest.mark.parametrize("deck", ["standard", "12:J2"])
def test_stats_are_the_exact_figures_of_its_deals(deck):
    deals = shuffled_deals(to_array(bmn.Deck.parse(deck).cards), 5, 0, 1500)
    games = [game for deal in deals if (game := bmn.play(*to_position(deal))).cards]
    result = bmn.stats(1500, deck, seed=5).as_dict()
    mean = sum(game.cards for game in games) / len(games)
    spread = math.sqrt(sum((game.cards - mean) ** 2 for game in games) / (len(games) - 1))
    assert (result["mean_cards"], result["infinite"]) == (mean, 1500 - len(games))
    assert result["mean_cards_error"] == pytest.approx(spread / math.sqrt(len(games)))
    assert result["mean_tricks"] == sum(game.tricks for game in games) / len(games)
    assert result["first_player_wins"] == sum(game.winner == 1 for game in games) / len(games)
    assert sum(result["histogram"]) == len(games)


def test_stats_match_the_known_figures_on_any_threads():
    result = bmn.stats(400_000, seed=1, threads=3).as_dict()
    assert result == bmn.stats(400_000, seed=1, threads=1).as_dict()
    for name, known in (("mean_cards", 254.7), ("mean_tricks", 35.25), ("tail_scale", 205.2)):
        assert abs(result[name] - known) < 4 * result[f"{name}_error"] < 0.03 * known


def test_progress_is_still_logged_when_the_work_slows_down(capsys, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("tqdm.std.time", lambda: clock[0])
    with progress_bar("rows", 2000) as bar:
        for rows in (1000, 1, 1):
            clock[0] += 60
            bar.update(rows)
        assert len(capsys.readouterr().err.splitlines()) == 3
