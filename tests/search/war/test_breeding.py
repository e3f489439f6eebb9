"""Breeding and rewinding in War, against their plain oracles."""

import random

import numpy as np
import pytest

import bmn
from bmn import war
from bmn.engine.card_games import WAR
from bmn.engine.kernels.chance import shuffle
from bmn.engine.kernels.jit import kernel
from bmn.engine.war.game import replay
from bmn.engine.war.notation import dealt, read_deal
from bmn.engine.war.rules import variant
from bmn.search.resolved import resolve
from bmn.search.war.breed import backward
from bmn.search.war.breed.island import ENDLESS, grow, new_island
from bmn.search.war.breed.reference import PlainIsland
from bmn.search.war.breed.rewinding import Rewinder, Start
from bmn.search.war.breed.strategy import window_step
from bmn.search.war.breed.tables import breeding_tables
from bmn.search.war.players import new_player
from bmn.tracking.runs import Find

DECKS = [
    "war:20x4:french",
    "war:20x4:french-sorted",
    "war:16:winner",
    "war:11:left:low",
    "war:12:loser:one-high",
    "war:21x3:right:down0",
    "war:24x4:winner",
    "war:24x2:high:down1:last-card:low:one-high",
    "war:24x4:loser:down2:reduce:latest-first",
    "war:20x4:left:down1:draw:deciders-first",
    "war:18x2:right:down0:deciders-first:low",
    "war:standard:high",
]
GAMES = 120


@kernel
def _shuffle(stream, cards):
    shuffle(stream, cards)


def deals_of(seed, cards):
    stream = np.array([seed], np.uint64)
    while True:
        deal = np.arange(cards, dtype=np.uint8)
        _shuffle(stream, deal)
        yield tuple(deal.tolist())


def start_of(deal, moves=1):
    return Start(np.array([len(deal.left), *deal.left, *deal.right], np.uint8), moves)


@pytest.mark.parametrize("deck", DECKS)
def test_an_island_plays_the_games_of_the_plain_one(deck):
    pack, rules = variant(deck)
    island, step = new_island(pack.size, GAMES, seed=5), window_step(pack)
    player = new_player(pack, rules)
    for _ in range(GAMES):  # one at a time, to keep the order
        grow(breeding_tables(pack, rules), island, player, 1, step)
    plain = PlainIsland(pack, rules, step, deals_of(5, pack.size))
    expected = [plain.play_one() for _ in range(GAMES)]
    found = [
        (dealt(ranks.tolist(), pack, size), length)
        for ranks, size, length in zip(*island.longest, strict=True)
        if length
    ]
    assert found == [game for game in expected if game.laid]
    assert island.counts[ENDLESS] == sum(game.laid is None for game in expected)
    assert any(len(game.start.left) != pack.left_size for game in expected), "no child was played"


def earlier_by_kernel(rewinder, deal):
    """Takes one move back, by a walk that stops with the first root's branches taken."""
    walk = backward.new_walk(rewinder.player, start_of(deal).row, 1, 1, False)
    rows = np.zeros_like(walk.waiting[:100_000])
    end = _add_earlier(rewinder.tables, walk.roots, rows)
    positions = rows[:end].reshape(-1, rewinder.pack.size + 1)
    return sorted(rewinder.text_of(Start(row, 0)) for row in positions)


@kernel
def _add_earlier(tables, rows, earlier):
    return backward._add_earlier(tables, False, rows, 0, earlier, 0)


@pytest.mark.parametrize("deck", DECKS[:-1])
def test_each_move_is_taken_back_rightly(deck):
    pack, rules = variant(deck)
    rewinder, chance, wars = Rewinder(pack, rules), random.Random(1), 0
    for _ in range(6):
        game = replay(dealt(chance.sample(pack.ranks, pack.size), pack), rules)
        before = game.deal
        for move in list(war.trace(game, rules))[:40]:
            if not (move.left and move.right):
                break
            after = f"{move.left}/{move.right}"
            earlier = earlier_by_kernel(rewinder, read_deal(after))
            for position in earlier:
                first = next(war.trace(war.play(position, rules, max_moves=1), rules))
                assert f"{first.left}/{first.right}" == after
            laid, war_cards = len(move.pile.split()) // 2, rules.face_down + 1
            is_whole = rules.short in ("lose", "draw") and laid <= 1 + 2 * war_cards
            if laid == 1 or (is_whole and not (rules.order == "high" and rules.face_down)):
                assert earlier.count(before) == 1
                wars += laid > 1
            before = after
    assert wars or pack.suits == 1 or rules.short in ("last-card", "reduce")


@pytest.mark.parametrize(
    "deck", ["war:8:winner", "war:9:left", "war:12x4:french", "war:10x2:loser"]
)
def test_rewinding_finds_the_longest_deal_of_the_whole_tree(deck):
    pack, rules = variant(deck)
    rewinder, chance, gains = Rewinder(pack, rules), random.Random(2), []
    while len(gains) < 5:
        deal = dealt(chance.sample(pack.ranks, pack.size), pack)
        game = replay(deal, rules)
        if (game.moves or 0) < 3:
            continue
        last = list(war.trace(game, rules))[-2]
        tree = war.backward_tree(f"{last.left}/{last.right}", rules)
        even = (n for text, n in tree.moves.items() if len(read_deal(text).left) == pack.left_size)
        start = start_of(deal, game.moves)
        walked = rewinder.walk(start, game.moves, 1 << 22, prunes=False)
        assert max(game.moves, walked.moves if walked else 0) == max(even) + 1
        longest = rewinder.longest_deal(start, 1 << 22)
        assert war.play(rewinder.text_of(longest), rules).moves == longest.moves >= game.moves
        gains.append(longest.moves - game.moves)
    assert any(gains)


@pytest.mark.parametrize("deck", [*DECKS, "war:2:winner", "war:4x4:french", "war:52:winner"])
def test_every_find_of_a_batch_replays(deck):
    search = resolve({"deck": deck})
    assert search.settings.strategy == "war-breed"
    results = list(search.strategy.search(search.batch_at(3, 1, 40)))
    assert results == list(search.strategy.search(search.batch_at(3, 1, 40)))
    finds = [find for find in results if isinstance(find, Find)]
    assert finds
    for find in finds[:5]:
        game = WAR.replay(find.deal, deck)
        assert (game.moves, game.period) == (find.cards, find.period)
        assert game.even or game.period


def test_breeding_beats_random_deals_by_far():
    def tenth_longest(strategy):
        search = resolve({"deck": "war:32:winner", "strategy": strategy})
        batches = range(-(-8192 // search.batch_games))
        results = (r for n in batches for r in search.strategy.search(search.batch_at(1, n, 8192)))
        return sorted(r.cards for r in results if isinstance(r, Find) and r.cards)[-10]

    assert tenth_longest("war-breed") > 1.5 * tenth_longest("war-random")


def test_a_deck_of_endless_games_gets_small_batches_and_its_cycles_stored(few_cycles):
    assert resolve({"deck": "war:51:winner"}).batch_games <= 1 << 14
    with bmn.Catalog() as catalog:
        summary = bmn.hunt(catalog, war.hunt_settings(51, war.Rules("winner")), games=200, seed=1)
        assert summary.new_cycles == 1
        assert bmn.verify(catalog, bmn.rederive, run=summary.run).rederived == summary.added


def test_rewinding_finds_its_way_from_a_lopsided_position_to_an_even_deal():
    pack, rules = variant("war:52x4:french-sorted")
    rewinder, chance = Rewinder(pack, rules), random.Random(3)
    for _ in range(8):
        deal = dealt(chance.sample(pack.ranks, pack.size), pack)
        start = start_of(deal, replay(deal, rules).moves)
        deepest = rewinder.walk(start, 150, 1 << 16, prunes=True) or start
        even = rewinder.walk(deepest, 2 * pack.size, 1 << 20, prunes=False)
        assert even.moves > deepest.moves - pack.size
