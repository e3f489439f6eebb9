"""Defines the database's format as a list of migrations. The format's number is their count.

A released migration never changes, so that every file of an earlier release still opens.
"""

import sqlite3
from contextlib import closing, suppress
from functools import cache

from sqlite_utils import Database, Migrations

from ...engine.cards import Deck
from ...wording.errors import BadInputError

APPLICATION_ID = int.from_bytes(b"bmn!")

migrations = Migrations("bmn")


@migrations()
def format_1(db: Database) -> None:
    db.executescript(f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;

CREATE TABLE run (  -- one hunt; query it through the view `runs`
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    strategy TEXT NOT NULL,
    strategy_version INTEGER NOT NULL,
    deck TEXT NOT NULL,
    seed INTEGER NOT NULL,
    min_cards INTEGER,
    start TEXT,
    first_batch INTEGER NOT NULL,
    survivor_cards INTEGER,
    games INTEGER NOT NULL,
    seconds REAL NOT NULL,
    max_games INTEGER,
    max_seconds REAL,
    best TEXT,
    best_cards INTEGER,
    finder TEXT,
    started_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    bmn_version TEXT NOT NULL,
    backend TEXT NOT NULL,
    kernel TEXT NOT NULL,
    cpu TEXT NOT NULL,
    threads INTEGER NOT NULL,
    standings TEXT NOT NULL,  -- JSON: the lengths and periods of its best finds
    tally TEXT NOT NULL,  -- JSON: what its batches counted
    pieces TEXT NOT NULL  -- JSON: the pieces that a builder of cycles found
);

CREATE TABLE cycle (  -- one cycle; query it through the view `cycles`
    id TEXT PRIMARY KEY,
    deck TEXT NOT NULL,
    position TEXT NOT NULL,  -- its least (leader's hand, other hand)
    period_cards INTEGER NOT NULL,
    period_tricks INTEGER NOT NULL,
    swaps_seats INTEGER NOT NULL,
    deals INTEGER,  -- even deals that reach it; NULL if too many to count
    example TEXT,
    shape TEXT NOT NULL  -- shared by cycles that differ only in where Q, K and A stand
);

CREATE TABLE find (  -- one deal or position, leader first; query it through the view `finds`
    id INTEGER PRIMARY KEY,
    deal TEXT NOT NULL,
    deck TEXT NOT NULL,  -- for War, with its rules: war:10:winner
    even INTEGER NOT NULL,
    status TEXT NOT NULL,
    winner INTEGER,
    cards INTEGER,
    tricks INTEGER,
    lead_in_cards INTEGER,
    lead_in_tricks INTEGER,
    period_cards INTEGER,
    period_tricks INTEGER,
    family TEXT,
    cycle TEXT REFERENCES cycle (id),
    finder TEXT,
    found_at TEXT,
    source TEXT,
    run INTEGER REFERENCES run (id),  -- NULL if imported
    batch INTEGER,
    batch_games INTEGER,
    parent TEXT,
    mutation TEXT,
    ancestors TEXT,  -- JSON: [parent, mutation] for each step before that one, oldest first
    UNIQUE (deal, deck)
);

CREATE INDEX find_by_cards ON find (deck, cards DESC, family, run) WHERE even;
CREATE INDEX find_by_tricks ON find (deck, tricks DESC, family, run) WHERE even;
CREATE INDEX find_by_family ON find (family) WHERE family IS NOT NULL;
CREATE INDEX find_by_cycle ON find (cycle) WHERE cycle IS NOT NULL;
CREATE INDEX find_by_run ON find (run, batch) WHERE run IS NOT NULL;

CREATE VIEW finds AS
SELECT deal, deck, status, winner, cards, tricks,
       lead_in_cards, lead_in_tricks, period_cards, period_tricks, even, family, cycle,
       finder, found_at, source, run, batch, batch_games, parent, mutation, ancestors
FROM find WHERE deck NOT LIKE 'war:%';

CREATE VIEW war_finds AS
SELECT deal, deck, status, winner, tricks AS moves, lead_in_tricks AS lead_in,
       period_tricks AS period, family, cycle, finder, found_at, source, run, batch, parent
FROM find WHERE deck LIKE 'war:%';

CREATE VIEW credited_cycle AS  -- of either game
SELECT cycle.id AS cycle, cycle.deck, position, cycle.period_cards, cycle.period_tricks,
       deals, example, swaps_seats, shape, finder, found_at, source, run
FROM cycle LEFT JOIN find ON find.id = (SELECT min(id) FROM find WHERE find.cycle = cycle.id);

CREATE VIEW cycles AS SELECT * FROM credited_cycle WHERE deck NOT LIKE 'war:%';

CREATE VIEW runs AS
SELECT id AS run, strategy, strategy_version, deck, seed, games, seconds, best_cards, best,
       (SELECT count(*) FROM find WHERE find.run = run.id) AS finds,
       min_cards, survivor_cards, start, first_batch, max_games, max_seconds, finder,
       started_at, updated_at, bmn_version, backend, kernel, cpu, threads, tally, uid
FROM run;

CREATE VIEW pieces AS
SELECT substr(value, 1, instr(value, '/') - 1) AS piece,
       substr(value, instr(value, '/') + 1) AS small_hand,
       instr(value, '/') - 1 AS cards, deck, run.id AS run
FROM run, json_each(run.pieces);

CREATE VIEW records AS  -- each deal that was the longest of its deck when it was found
SELECT deck, found_at, cards, tricks, finder, deal, source, run
FROM (
    SELECT *, max(cards) OVER (
        PARTITION BY deck ORDER BY found_at, cards, deal
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS standing
    FROM finds WHERE even AND cards IS NOT NULL AND found_at IS NOT NULL
)
WHERE cards > coalesce(standing, 0)
ORDER BY deck, cards;
""")


@migrations()
def format_2(db: Database) -> None:
    """Adds `received`, which marks the runs that came from another database.

    Format 1 did not record that. Its runs count as started here, except those that ship with bmn.
    """
    db.executescript("""
PRAGMA user_version = 2;

ALTER TABLE run ADD COLUMN received INTEGER NOT NULL DEFAULT 0;
UPDATE run SET received = 1 WHERE finder = 'the bmn project';

DROP VIEW IF EXISTS runs;
CREATE VIEW runs AS
SELECT id AS run, strategy, strategy_version, deck, seed, games, seconds, best_cards, best,
       (SELECT count(*) FROM find WHERE find.run = run.id) AS finds,
       min_cards, survivor_cards, start, first_batch, max_games, max_seconds, finder,
       started_at, updated_at, bmn_version, backend, kernel, cpu, threads, tally, uid, received
FROM run;
""")


@migrations()
def format_3(db: Database) -> None:
    """Adds a run's name, and its recent speed, by which `status` tells how it is doing."""
    db.executescript("""
PRAGMA user_version = 3;

ALTER TABLE run ADD COLUMN name TEXT;
ALTER TABLE run ADD COLUMN recent_rate REAL;
ALTER TABLE run ADD COLUMN recent_pause REAL;
CREATE UNIQUE INDEX run_by_name ON run (name) WHERE NOT received;

DROP VIEW IF EXISTS runs;
CREATE VIEW runs AS
SELECT id AS run, strategy, strategy_version, deck, seed, games, seconds, best_cards, best,
       (SELECT count(*) FROM find WHERE find.run = run.id) AS finds,
       min_cards, survivor_cards, start, first_batch, max_games, max_seconds, finder,
       started_at, updated_at, bmn_version, backend, kernel, cpu, threads, tally, uid, received,
       name
FROM run;
""")


@migrations()
def format_4(db: Database) -> None:
    """Adds tables for alerts, for stored deals that a run found again, for the finds that support
    the count of games of a run from another database, and for who published which deal."""
    db.executescript("""
PRAGMA user_version = 4;

ALTER TABLE run ADD COLUMN true_standings INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN played_here INTEGER NOT NULL DEFAULT 0;
UPDATE run SET standings = '{}' WHERE received AND CASE WHEN json_valid(standings)
    THEN EXISTS (SELECT 1 FROM json_each(standings) WHERE type != 'array') END;

CREATE TABLE meeting (  -- a run has found a deal that was stored already, and keeps its credit
    run INTEGER NOT NULL REFERENCES run (id),
    find INTEGER NOT NULL REFERENCES find (id),
    PRIMARY KEY (run, find)
) WITHOUT ROWID;

CREATE TABLE alert (  -- never exported or merged
    id TEXT PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES run (id),
    find INTEGER NOT NULL REFERENCES find (id),
    event TEXT NOT NULL,
    delivered_at TEXT
);
CREATE INDEX waiting_alert ON alert (run) WHERE delivered_at IS NULL;

CREATE TABLE evidence (  -- what bears a received run out, as gathered when it had these games
    run INTEGER PRIMARY KEY REFERENCES run (id),
    games INTEGER NOT NULL,
    finds TEXT NOT NULL  -- JSON
);
CREATE INDEX run_by_seed ON run (seed);
CREATE INDEX find_by_date ON find (deck, found_at, cards) WHERE even;

CREATE TABLE publication (  -- ships with bmn; the deal's own row may have another's credit
    deal TEXT NOT NULL,
    deck TEXT NOT NULL,
    finder TEXT,
    found_at TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (deal, deck)
) WITHOUT ROWID;

CREATE VIEW published_find AS  -- each find that was published no later than it was found here
SELECT id AS find_id, publication.finder AS published_by, publication.found_at AS published_at,
       publication.source AS published_in
FROM publication JOIN find USING (deal, deck)
WHERE publication.found_at <= coalesce(find.found_at, publication.found_at);

CREATE VIEW first_find AS  -- of each cycle: the first stored, unless a publication is as old
SELECT cycle.id AS cycle, coalesce(
    (SELECT find_id FROM find JOIN published_find ON find_id = find.id WHERE find.cycle = cycle.id
         AND published_at <= coalesce(first.found_at, published_at) ORDER BY published_at LIMIT 1),
    first.id) AS id
FROM cycle LEFT JOIN find AS first ON first.id = (SELECT min(id) FROM find WHERE cycle = cycle.id);

DROP VIEW IF EXISTS credited_cycle;
CREATE VIEW credited_cycle AS  -- of either game
SELECT cycle.id AS cycle, cycle.deck, position, cycle.period_cards, cycle.period_tricks,
       deals, example, swaps_seats, shape, coalesce(published_by, finder) AS finder,
       coalesce(published_at, found_at) AS found_at, coalesce(published_in, source) AS source,
       CASE WHEN find_id IS NULL THEN run END AS run
FROM cycle JOIN first_find ON first_find.cycle = cycle.id LEFT JOIN find ON find.id = first_find.id
LEFT JOIN published_find ON find_id = find.id;

CREATE TABLE _seal_0 (time INTEGER NOT NULL);  -- by these two, an overwritten file is noticed
CREATE TABLE _seal_1 (time INTEGER NOT NULL);
INSERT INTO _seal_0 VALUES (0);
INSERT INTO _seal_1 VALUES (0);
""")


def _year_and_hands(deal: str) -> str:
    return (
        "CAST(substr(found_at, 1, 4) AS INTEGER) AS found_year,"
        f" substr({deal}, 1, instr({deal}, '/') - 1) AS hand1,"
        f" substr({deal}, instr({deal}, '/') + 1) AS hand2"
    )


def _deals_of(deck: str) -> int | None:
    with suppress(BadInputError):
        return deals if (deals := Deck.parse(deck).deals) < 2**63 else None
    return None


@migrations()
def format_5(db: Database) -> None:
    """Adds columns to `run` and `find`, a table of the runs that `bmn forget` removed, and a view
    of censuses. Other views gain the year found and each hand. The table `meeting` becomes
    `rediscovery`, and the tables `evidence`, `_seal_0` and `_seal_1` are dropped."""
    db.conn.create_function("deals_of", 1, _deals_of)
    db.executescript(f"""
PRAGMA user_version = 5;

CREATE TABLE rediscovery (  -- a run has found a deal that was stored already, under another credit
    run INTEGER NOT NULL REFERENCES run (id),
    find INTEGER NOT NULL REFERENCES find (id),
    PRIMARY KEY (run, find)
) WITHOUT ROWID;
INSERT INTO rediscovery SELECT run, find FROM meeting;
DROP TABLE meeting;

ALTER TABLE run ADD COLUMN devices TEXT NOT NULL DEFAULT '[]';
ALTER TABLE run ADD COLUMN has_receiver INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN paused TEXT;
ALTER TABLE run ADD COLUMN former_finders TEXT NOT NULL DEFAULT '[]';

-- Three facts that were written into text get fields of their own.
ALTER TABLE run ADD COLUMN on_cluster INTEGER NOT NULL DEFAULT 0;
UPDATE run SET on_cluster = 1, backend = replace(backend, ' cluster', '')
WHERE backend LIKE '% cluster';

ALTER TABLE run ADD COLUMN maxima TEXT NOT NULL DEFAULT '{{}}';
UPDATE run SET  -- from keys such as "period_cards 1284"
    maxima = (SELECT json_group_object(name, most) FROM (
        SELECT rtrim(key, ' 0123456789') AS name,
               max(CAST(substr(key, instr(key, ' ')) AS INTEGER)) AS most
        FROM json_each(tally) WHERE key GLOB 'period_* [0-9]*' GROUP BY name))
WHERE strategy LIKE 'loops%' AND tally GLOB '*"period_*' AND json_valid(tally);

UPDATE find SET parent = substr(source, length('bmn rewind ') + 1), mutation = 'rewind'
WHERE run IS NULL AND parent IS NULL AND source GLOB 'bmn rewind [-JQKA]*/*[-JQKA]';

DROP VIEW IF EXISTS runs;
CREATE VIEW runs AS
SELECT id AS run, strategy, strategy_version, deck, seed, games, seconds, best_cards, best,
       (SELECT count(*) FROM find WHERE find.run = run.id) AS finds,
       min_cards, survivor_cards, start, first_batch, max_games, max_seconds, finder,
       started_at, updated_at, bmn_version, backend || iif(on_cluster, ' cluster', '') AS backend,
       kernel, cpu, threads, tally, uid, received, name
FROM run;

CREATE TABLE forgotten (uid TEXT PRIMARY KEY) WITHOUT ROWID;  -- runs that are not taken in again

-- Set if a run with another seed found the family first. Such a find is no evidence of effort.
ALTER TABLE find ADD COLUMN is_repeat INTEGER NOT NULL DEFAULT 0;
UPDATE find SET is_repeat = 1 WHERE deck = 'standard' AND cards >= 3000
    AND (SELECT seed FROM run WHERE id = find.run) != (
        SELECT seed FROM find AS first JOIN run ON run.id = first.run
        WHERE family = find.family ORDER BY first.id LIMIT 1);

ALTER TABLE run ADD COLUMN is_whole_census INTEGER NOT NULL DEFAULT 0;
UPDATE run SET is_whole_census = 1 WHERE CASE WHEN strategy = 'census' AND json_valid(tally)
    THEN games = deals_of(deck) AND json_extract(tally, '$.undecided') IS NULL END;

CREATE VIEW censuses AS  -- each deck of which every deal was played; here, if it is `proven`
SELECT deck, coalesce(length(best) - 1, CAST(deck AS INTEGER)) AS size, games AS deals,
       best_cards AS longest_cards, best AS longest_deal,
       (SELECT coalesce(sum(value), 0) FROM json_each(tally) WHERE key LIKE 'c-%') AS infinite,
       (SELECT count(*) FROM json_each(tally) WHERE key LIKE 'c-%') AS cycles,
       max(NOT received) AS proven, id AS run
FROM run WHERE is_whole_census GROUP BY deck ORDER BY substr(deck, instr(deck, ':')), size;

DROP VIEW IF EXISTS finds;
CREATE VIEW finds AS
SELECT deal, deck, status, winner, cards, tricks,
       lead_in_cards, lead_in_tricks, period_cards, period_tricks, even, family, cycle,
       finder, found_at, source, run, batch, batch_games, parent, mutation, ancestors,
       {_year_and_hands("deal")}
FROM find WHERE deck NOT LIKE 'war:%';

DROP VIEW IF EXISTS war_finds;
CREATE VIEW war_finds AS
SELECT deal, deck, status, winner, tricks AS moves, lead_in_tricks AS lead_in,
       period_tricks AS period, family, cycle, finder, found_at, source, run, batch, parent,
       {_year_and_hands("deal")}
FROM find WHERE deck LIKE 'war:%';

DROP VIEW IF EXISTS cycles;
CREATE VIEW cycles AS SELECT *, {_year_and_hands("position")}
FROM credited_cycle WHERE deck NOT LIKE 'war:%';

DROP VIEW IF EXISTS records;
CREATE VIEW records AS  -- each deal that was the longest of its deck when it was found
SELECT deck, found_at, cards, tricks, finder, deal, source, run, found_year, hand1, hand2
FROM (
    SELECT *, max(cards) OVER (
        PARTITION BY deck ORDER BY found_at, cards, deal
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS standing
    FROM finds WHERE even AND cards IS NOT NULL AND found_at IS NOT NULL
)
WHERE cards > coalesce(standing, 0)
ORDER BY deck, cards;

DROP TABLE evidence;
DROP TABLE _seal_0;
DROP TABLE _seal_1;
""")


FORMAT = len(migrations.pending(Database(memory=True, execute_plugins=False)))


def columns_of(connection: sqlite3.Connection, table: str) -> set[str]:
    """Returns the names of a table's columns. The set is empty if the table is missing, or is a
    view or a virtual table."""
    sql = "SELECT 1 FROM sqlite_master WHERE name = ? AND type = 'table' AND rootpage"
    if not connection.execute(sql, [table]).fetchone():
        return set()
    return {column[1] for column in connection.execute(f"PRAGMA table_info({table})")}


@cache
def columns_in_format(number: int) -> dict[str, set[str]]:
    with closing(Database(memory=True, execute_plugins=False)) as db:
        migrations.apply(db, stop_before=f"format_{number + 1}")
        ours = {table: columns_of(db.conn, table) for table in db.table_names()}
    return ours | {"_sqlite_migrations": {"name"}}
