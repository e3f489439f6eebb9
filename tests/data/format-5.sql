PRAGMA application_id = 1651338785;
PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bmn','format_1','2026-12-31 07:41:53.864332+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'bmn','format_2','2026-12-31 07:41:53.868493+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'bmn','format_3','2026-12-31 07:41:53.872572+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'bmn','format_4','2026-12-31 07:41:53.881151+00:00');
INSERT INTO "_sqlite_migrations" VALUES(5,'bmn','format_5','2026-12-31 07:41:53.898000+00:00');
CREATE TABLE alert (  -- never exported or merged
    id TEXT PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES run (id),
    find INTEGER NOT NULL REFERENCES find (id),
    event TEXT NOT NULL,
    delivered_at TEXT
);
INSERT INTO "alert" VALUES('a-s3knr4gnxgst',12,31,'long','2026-12-30T03:45:01Z');
INSERT INTO "alert" VALUES('a-q7apsayjh3ul',12,32,'long','2026-12-30T03:45:01Z');
INSERT INTO "alert" VALUES('a-o5ppozjrejyp',12,33,'long',NULL);
INSERT INTO "alert" VALUES('a-3ufosgzwceby',12,34,'long',NULL);
INSERT INTO "alert" VALUES('a-a2pq2yro7pla',12,35,'long',NULL);
INSERT INTO "alert" VALUES('a-wuchaibqxy3b',12,36,'long','2026-12-30T03:45:01Z');
INSERT INTO "alert" VALUES('a-voi4qa3c3qbt',12,37,'long',NULL);
INSERT INTO "alert" VALUES('a-vne3w5e3ievv',12,38,'long','2026-12-30T03:45:01Z');
INSERT INTO "alert" VALUES('a-zpiyynmekm5s',12,39,'long','2026-12-30T03:45:01Z');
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
INSERT INTO "cycle" VALUES('c-t3nqsi52uqdk','16:J2Q2','--------J-/Q-Q-J-',80,14,1,18,'-------J/Q-J-Q---','s-pftmhqdinpsb');
INSERT INTO "cycle" VALUES('c-dzbhf2gdz6yv','war:8:left','1 5 3 6 2 7 4/8',48,24,0,NULL,NULL,'s-l2v6bsxbgsp6');
INSERT INTO "cycle" VALUES('c-rv6vcechyfpl','18:J3Q2','--------J--Q-QJ-/J-',32,6,0,6,'------J--/---JQ-QJ-','s-bhr46cn4fjj4');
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
    ancestors TEXT, is_repeat INTEGER NOT NULL DEFAULT 0,  -- JSON: [parent, mutation] for each step before that one, oldest first
    UNIQUE (deal, deck)
);
INSERT INTO "find" VALUES(1,'---AJ--Q---------QAKQJJ-QK/-----A----KJ-K--------A---','standard',1,'finished',2,8344,1164,NULL,NULL,NULL,NULL,'f-axt44ispzr2f',NULL,'Nessler','2022','github.com/matthewmayer/beggarmypython',NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(2,'-----J---Q-JA---QJ-------A/--AJKQ----------KQ-K-K---A','standard',1,'finished',1,3359,472,NULL,NULL,NULL,NULL,'f-m6p5hcnpypak',NULL,'the bmn project','2026-12-25T12:15:35Z','rewind',1,0,100000,'-----J---A-AQK-----K-Q--J-/--AK----AQQ-------K---J-J-','rewind',NULL,0);
INSERT INTO "find" VALUES(3,'J----K----KK------Q-/--KQJ-JJ--Q-----Q---','camicia',1,'finished',2,1514,247,NULL,NULL,NULL,NULL,'f-inkncvbssbt7',NULL,'the bmn project','2026-12-25T12:15:35Z','random',2,0,10000,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(4,'----Q--K-----J-Q---AA-----/-J---J--KK-QA----A-K-J---Q','standard',1,'finished',1,1909,256,NULL,NULL,NULL,NULL,'f-eyqubyejyv52',NULL,'the bmn project','2026-12-25T12:15:50Z','climb',3,0,2000,'---J--------K---Q-Q-K--AQK/--JAKQ-----A--J--J-------A','rewind','[["---AQ-QKK-A-QQ-K-------K--/-A--J--J------------JJA---", "move"], ["---AQ-QKK-AQ-Q-K-------K--/-A--J--J------------JJA---", "rewind"], ["----AQ-QKK--AQ-Q-K-------K/--A--J--J-------------JJA-", "swap"], ["----AQ-Q-K--AQ-Q-K-------K/-KA--J--J-------------JJA-", "swap"], ["-----Q-Q-K--AQ-Q-K-------K/-KA--J--J-------A-----JJA-", "rewind"], ["---J--------K--KQ-Q-K--AQ-/--JAKQ-----A--J--J-------A", "swap"]]',0);
INSERT INTO "find" VALUES(5,'-------J/Q-J-Q---','16:J2Q2',1,'infinite',NULL,NULL,NULL,14,3,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(6,'------J-/-Q-J--Q-','16:J2Q2',1,'infinite',NULL,NULL,NULL,6,1,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(7,'-----Q-J/-J----Q-','16:J2Q2',1,'infinite',NULL,NULL,NULL,16,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(8,'----J---/J----Q-Q','16:J2Q2',1,'infinite',NULL,NULL,NULL,10,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(9,'---Q-J--/J---Q---','16:J2Q2',1,'infinite',NULL,NULL,NULL,12,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(10,'--J----Q/-----Q-J','16:J2Q2',1,'infinite',NULL,NULL,NULL,17,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(11,'--J----Q/Q---J---','16:J2Q2',1,'infinite',NULL,NULL,NULL,12,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(12,'--Q-J--Q/------J-','16:J2Q2',1,'infinite',NULL,NULL,NULL,7,1,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(13,'--Q-Q-J-/J-------','16:J2Q2',1,'infinite',NULL,NULL,NULL,3,1,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(14,'-J------/--Q-Q-J-','16:J2Q2',1,'infinite',NULL,NULL,NULL,4,1,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(15,'-J---Q--/---Q-J--','16:J2Q2',1,'infinite',NULL,NULL,NULL,13,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(16,'-Q-J-Q--/-------J','16:J2Q2',1,'infinite',NULL,NULL,NULL,15,3,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(17,'J---Q-Q-/--J-----','16:J2Q2',1,'infinite',NULL,NULL,NULL,7,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(18,'J--Q----/-Q-J----','16:J2Q2',1,'infinite',NULL,NULL,NULL,9,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(19,'Q---J---/-J----Q-','16:J2Q2',1,'infinite',NULL,NULL,NULL,11,2,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(20,'Q-J-----/----J--Q','16:J2Q2',1,'infinite',NULL,NULL,NULL,10,3,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(21,'Q-J-----/-Q----J-','16:J2Q2',1,'infinite',NULL,NULL,NULL,6,1,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(22,'Q-JQ----/-----J--','16:J2Q2',1,'infinite',NULL,NULL,NULL,11,3,80,14,NULL,'c-t3nqsi52uqdk','the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(23,'------QJ/----Q--J','16:J2Q2',1,'finished',1,314,62,NULL,NULL,NULL,NULL,'f-ovg2t4fyu7ov',NULL,'the bmn project','2026-12-25T12:15:52Z','census',4,0,10920,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(24,'4 1 6 7/8 3 2 5','war:8:left',1,'infinite',NULL,NULL,NULL,16,8,48,24,NULL,'c-dzbhf2gdz6yv','the bmn project','2026-12-25T12:16:13Z','war-climb',6,0,300,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(25,'2 6 8 3/4 1 7 5','war:8:left',1,'finished',1,28,14,NULL,NULL,NULL,NULL,'f-32zl223o34u4',NULL,'the bmn project','2026-12-25T12:16:13Z','war-climb',6,0,300,'2 6 8 7/4 1 3 5','swap','[["4 6 8 7/2 1 5 3", "swap"], ["2 6 8 7/4 1 5 3", "swap"]]',0);
INSERT INTO "find" VALUES(26,'9 4 8 9 3 2 4 2 Q 7 J 6 T Q Q Q T K 8 4 T 7 K K 3 K/4 5 A 8 8 6 9 9 3 A 2 T 5 7 5 6 2 3 5 J A 6 J 7 A J','war:standard:winner',1,'finished',2,1442,561,NULL,NULL,NULL,NULL,'f-zzmo6s2kftye',NULL,'the bmn project','2026-12-25T12:16:16Z','war-random',7,0,10,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(27,'-----Q-Q-K--AJ---Q-A-A---K/---K-----J---------KQJA--J','standard',1,'finished',1,3465,480,NULL,NULL,NULL,NULL,'f-23cszvgouaub',NULL,'the bmn project','2026-12-25T20:34:22Z','breed',8,0,100000,'--K--AQ-QK----J----K---/A---K--J--J----Q-----A--AJQ--','rewind','[["--A----J-----Q--K---A-Q-K-/-J---QA-A--K----J-Q-J-K---", "swaps 0:3-17 4:31-3 22:35-40 36:3-9 21:6-7 63:36-39 18:1-8 41:2-17 43:2-36 4:28-47 7:37-13 70:3-6"]]',0);
INSERT INTO "find" VALUES(28,'-A-AQQ------J-------KJ-K--/---JK-Q--A--J--A-------K-Q','standard',1,'finished',2,2663,370,NULL,NULL,NULL,NULL,'f-4jj5ivoa26hx',NULL,'the bmn project','2026-12-25T20:34:30Z','breed',9,1,20000,'-----KK-A------A-J-QKQ-QA--------J-/-A---K-----Q--JJ-','rewind','[["-----Q-Q-K--AJ---Q-A-A---K/---K-----J---------KQJA--J", "swaps 326:15-9 1:27-11 0:44-33 1:4-48 2:1-28 5:14-12 5:30-37 6:2-6 3:29-32 3:3-4 6:1-40 4:34-27 3:37-23 5:43-46 2:26-17 6:7-48 3:34-39 5:44-26"], ["-J-Q---K---/---KJJ---Q----K------A----KAQA--A--J--Q--", "swaps 8:17-39 5:37-25 74:1-41 18:22-32 20:5-4 66:5-12 25:20-31 36:43-12 44:2-21 7:22-27 50:39-48 13:5-12 6:5-6 1:1-2 51:1-47 25:44-22 26:4-36 17:33-37 58:6-16"]]',0);
INSERT INTO "find" VALUES(29,'----QJ--K-------AK------AK/--KJA----A---JQ-Q-J---Q---','standard',1,'finished',1,2404,321,NULL,NULL,NULL,NULL,'f-lrouujttylmo',NULL,'the bmn project','2026-12-25T23:27:03Z','rewind',10,0,20000,'----JK--J------A-QQA--K---/--KK-Q--J--A--A-Q-------J-','rewind',NULL,0);
INSERT INTO "find" VALUES(30,'--Q-J----/QJ-----J-','18:J3Q2',1,'infinite',NULL,NULL,NULL,9,2,32,6,NULL,'c-rv6vcechyfpl','the bmn project','2026-12-25T23:27:04Z','loops',11,3,1,'--------J/J-','ring search','[["--*-*J/J-", "ring search"]]',0);
INSERT INTO "find" VALUES(31,'--J---KJ--A--JKJ---A--K-QK/----Q----QQA----A---------','standard',1,'finished',1,2977,414,NULL,NULL,NULL,NULL,'f-eqhdvexdr4ev',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'--K--------Q-Q-QK-J--A-KQ--/-----JA--J---J-K---AA----','island 0',NULL,0);
INSERT INTO "find" VALUES(32,'---Q---J-------J---AQ-AKAK/-A-------JK--Q--J----Q-K--','standard',1,'finished',1,2649,371,NULL,NULL,NULL,NULL,'f-nudkqlhfqj4b',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'----Q--AQ-J--K-------K--Q--J-AK--A---A----/J--QJ-K---','island 0',NULL,0);
INSERT INTO "find" VALUES(33,'------QJ--A-QJ---Q-K----JJ/----K----AA-------KQ---KA-','standard',1,'finished',2,3383,462,NULL,NULL,NULL,NULL,'f-kvjzwh5ryhng',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'-------J-J-----Q---K---/-AAA-JQ------KK-Q-A-Q---K--J-','island 0',NULL,0);
INSERT INTO "find" VALUES(34,'--Q-A-K--A--K--A----J----J/K---J----K--Q--A--J--QQ---','standard',1,'finished',2,2958,408,NULL,NULL,NULL,NULL,'f-ky3mlr3y46ab',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'--A---J-/Q------K-K---K---AQQA---A-----Q-----KJJ---J-','island 0',NULL,0);
INSERT INTO "find" VALUES(35,'--JK-------A--AK---JJ----J/K---K----Q--QQQ----A----A-','standard',1,'finished',2,2658,360,NULL,NULL,NULL,NULL,'f-fot3g6jou7ur',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'---Q------KJ----AKJA-Q-J--------K--Q-JA-A----/--K-Q--','island 0',NULL,0);
INSERT INTO "find" VALUES(36,'---------KQ-QA---A--K-KJ--/---J--J------AJ--Q----K-QA','standard',1,'finished',1,2792,369,NULL,NULL,NULL,NULL,'f-igecpwv7hjpr',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'AAJ--------Q-KJ-/-AJK---A-------Q-------KQ---K--Q--J-','island 0',NULL,0);
INSERT INTO "find" VALUES(37,'J--K----Q---K------J--J-K-/--J---K--AA-A---Q---A-Q-Q-','standard',1,'finished',2,2922,412,NULL,NULL,NULL,NULL,'f-p3ig5n25ezcl',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'--------AKQ----JAKA--Q-------K-AQ-Q--/-------JK--J-J-','island 1',NULL,0);
INSERT INTO "find" VALUES(38,'--Q-Q-----QJ-JJ---A--K--J-/-A--------K-A--Q----A---KK','standard',1,'finished',1,2819,400,NULL,NULL,NULL,NULL,'f-3wf42jldtb4b',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'Q---Q--J--J--A-----Q-----AQ---------K-K-A--J-/K-K-AJ-','island 1',NULL,0);
INSERT INTO "find" VALUES(39,'---K--Q-----J-KJ--AKQ--J--/--A-----QJ-----------QAA-K','standard',1,'finished',1,2612,358,NULL,NULL,NULL,NULL,'f-gm2gdryf7gyx',NULL,'me','2026-12-30T03:44:57Z','breed',12,0,100000,'----QJ-Q-A------A---KA---KJ-/Q-A-KK-J----Q---------J-','island 1',NULL,0);
INSERT INTO "find" VALUES(40,'-K------Q-A--J--------J---/-AK--QA-J----QQ-KA-----KJ-','standard',1,'finished',1,146,20,NULL,NULL,NULL,NULL,'f-xzvjx47nwyfs',NULL,'Ann','2026-12-31T06:22:04Z','random',14,0,3,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(41,'A-------Q---------J---JK--/------K---A-QQQ-AJ----KAJK','standard',1,'finished',1,154,21,NULL,NULL,NULL,NULL,'f-sibskdgbodno',NULL,'Ann','2026-12-31T06:22:04Z','random',14,0,3,NULL,NULL,NULL,0);
INSERT INTO "find" VALUES(42,'--JA-----------JQ----K----/J----AQ---KJA-K----Q--AQ-K','standard',1,'finished',2,60,9,NULL,NULL,NULL,NULL,'f-gin5xuffhvd7',NULL,'Ann','2026-12-31T06:22:04Z','random',14,0,3,NULL,NULL,NULL,0);
CREATE TABLE forgotten (uid TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE publication (  -- ships with bmn; the deal's own row may have another's credit
    deal TEXT NOT NULL,
    deck TEXT NOT NULL,
    finder TEXT,
    found_at TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (deal, deck)
) WITHOUT ROWID;
CREATE TABLE rediscovery (  -- a run has found a deal that was stored already, under another credit
    run INTEGER NOT NULL REFERENCES run (id),
    find INTEGER NOT NULL REFERENCES find (id),
    PRIMARY KEY (run, find)
) WITHOUT ROWID;
INSERT INTO "rediscovery" VALUES(13,31);
INSERT INTO "rediscovery" VALUES(13,33);
INSERT INTO "rediscovery" VALUES(13,34);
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
, received INTEGER NOT NULL DEFAULT 0, name TEXT, recent_rate REAL, recent_pause REAL, true_standings INTEGER NOT NULL DEFAULT 0, played_here INTEGER NOT NULL DEFAULT 0, devices TEXT NOT NULL DEFAULT '[]', has_receiver INTEGER NOT NULL DEFAULT 0, paused TEXT, former_finders TEXT NOT NULL DEFAULT '[]', on_cluster INTEGER NOT NULL DEFAULT 0, maxima TEXT NOT NULL DEFAULT '{}', is_whole_census INTEGER NOT NULL DEFAULT 0);
INSERT INTO "run" VALUES(1,'ff5bdcfd9cd575155dd7aabe','rewind',1,'standard',1,NULL,NULL,0,NULL,100000,2.81615259996215172577e-02,100000,NULL,'-----J---Q-JA---QJ-------A/--AJKQ----------KQ-K-K---A',3359,'the bmn project','2026-12-25T12:15:35Z','2026-12-25T12:15:35Z','0.1.0','cpu','vector32','AMD EPYC',2,'{"length": [3359]}','{}','[]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(2,'31586f24704f397d812a4562','random',1,'camicia',1,NULL,NULL,0,NULL,10000,6.37324999979682615958e-03,10000,NULL,'J----K----KK------Q-/--KQJ-JJ--Q-----Q---',1514,'the bmn project','2026-12-25T12:15:35Z','2026-12-25T12:15:35Z','0.1.0','cpu','vector32','AMD EPYC',2,'{"length": [1514]}','{}','[]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(3,'f35a614f7801a4682e22de02','climb',1,'standard',1,NULL,NULL,0,NULL,2000,2.91501910000988573301e-02,2000,NULL,'----Q--K-----J-Q---AA-----/-J---J--KK-QA----A-K-J---Q',1909,'the bmn project','2026-12-25T12:15:50Z','2026-12-25T12:15:50Z','0.1.0','cpu','scalar','AMD EPYC',2,'{"length": [1909]}','{}','[]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(4,'02285b5053d59e81584528b2','census',1,'16:J2Q2',0,NULL,NULL,0,NULL,10920,1.77938950000680051743e-02,10920,NULL,'------QJ/----Q--J',314,'the bmn project','2026-12-25T12:15:52Z','2026-12-25T12:15:52Z','0.1.0','cpu','scalar','AMD EPYC',2,'{"length": [314]}','{"13": 172, "14": 825, "15": 1474, "16": 1184, "17": 456, "18": 147, "19": 43, "20": 113, "21": 94, "22": 103, "23": 173, "24": 204, "25": 180, "26": 139, "27": 169, "28": 159, "29": 136, "30": 111, "31": 130, "32": 117, "33": 126, "34": 121, "35": 107, "36": 121, "37": 132, "38": 119, "39": 105, "40": 96, "41": 89, "42": 86, "43": 103, "44": 90, "45": 83, "46": 78, "47": 78, "48": 81, "49": 73, "50": 58, "51": 54, "52": 62, "53": 80, "54": 61, "55": 46, "56": 56, "57": 57, "58": 47, "59": 50, "60": 59, "61": 49, "62": 45, "63": 47, "64": 57, "65": 52, "66": 47, "67": 44, "68": 43, "69": 41, "70": 37, "71": 43, "72": 40, "73": 48, "74": 35, "75": 41, "76": 37, "77": 34, "78": 35, "79": 34, "80": 39, "81": 40, "82": 41, "83": 27, "84": 22, "85": 34, "86": 40, "87": 30, "88": 28, "89": 30, "90": 33, "91": 24, "92": 23, "93": 30, "94": 30, "95": 21, "96": 21, "97": 23, "98": 23, "99": 18, "100": 19, "101": 18, "102": 21, "103": 20, "104": 20, "105": 20, "106": 17, "107": 16, "108": 20, "109": 16, "110": 21, "111": 15, "112": 18, "113": 15, "114": 17, "115": 17, "116": 25, "117": 18, "118": 12, "119": 13, "120": 13, "121": 18, "122": 20, "123": 16, "124": 12, "125": 16, "126": 15, "127": 13, "128": 12, "129": 13, "130": 13, "131": 10, "132": 13, "133": 16, "134": 11, "135": 11, "136": 14, "137": 11, "138": 9, "139": 10, "140": 12, "141": 10, "142": 7, "143": 8, "144": 8, "145": 10, "146": 12, "147": 10, "148": 8, "149": 8, "150": 8, "151": 8, "152": 9, "153": 8, "154": 5, "155": 6, "156": 9, "157": 8, "158": 6, "159": 8, "160": 9, "161": 5, "162": 3, "163": 7, "164": 7, "165": 5, "166": 6, "167": 7, "168": 4, "169": 5, "170": 9, "171": 10, "172": 9, "173": 7, "174": 5, "175": 3, "176": 6, "177": 6, "178": 6, "179": 3, "180": 4, "181": 5, "182": 6, "183": 7, "184": 6, "185": 3, "186": 2, "187": 4, "188": 5, "189": 2, "190": 5, "191": 7, "192": 4, "193": 3, "194": 5, "195": 3, "196": 2, "197": 4, "198": 5, "199": 1, "200": 3, "201": 1, "202": 2, "203": 4, "204": 3, "205": 1, "206": 1, "207": 1, "208": 2, "209": 2, "210": 2, "213": 2, "214": 2, "217": 1, "218": 1, "220": 1, "221": 1, "222": 1, "223": 1, "224": 1, "226": 1, "227": 2, "228": 1, "230": 1, "233": 1, "234": 2, "235": 1, "237": 1, "238": 3, "239": 2, "242": 1, "243": 1, "245": 1, "246": 2, "252": 1, "264": 1, "265": 1, "286": 1, "287": 1, "290": 1, "291": 1, "293": 1, "296": 1, "297": 1, "298": 1, "301": 1, "302": 1, "305": 1, "306": 1, "309": 1, "310": 1, "313": 1, "314": 1, "c-t3nqsi52uqdk": 18}','[]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',1);
INSERT INTO "run" VALUES(5,'b4fc4ffa0ed68b7a99365ecc','loops',1,'20:J2Q2K2',1,NULL,NULL,0,NULL,1,1.16004720002820249646e-02,1,NULL,NULL,NULL,'the bmn project','2026-12-25T12:16:03Z','2026-12-25T12:16:03Z','0.1.0','cpu','scalar','AMD EPYC',2,'{}','{}','["--*-*J/J-"]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(6,'445a51c25ed82d1688bfc453','war-climb',1,'war:8:left',1,NULL,NULL,0,NULL,300,5.03410900000744732096e-03,300,NULL,'2 6 8 3/4 1 7 5',14,'the bmn project','2026-12-25T12:16:13Z','2026-12-25T12:16:13Z','0.1.0','cpu','scalar','AMD EPYC',2,'{"period": [24], "length": [14]}','{"infinite": 119}','[]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(7,'4431099958f1f40ecabd42b3','war-random',1,'war:standard:winner',1,NULL,NULL,0,NULL,10,5.93011999990267213433e-03,10,NULL,'9 4 8 9 3 2 4 2 Q 7 J 6 T Q Q Q T K 8 4 T 7 K K 3 K/4 5 A 8 8 6 9 9 3 A 2 T 5 7 5 6 2 3 5 J A 6 J 7 A J',561,'the bmn project','2026-12-25T12:16:16Z','2026-12-25T12:16:16Z','0.1.0','cpu','scalar','AMD EPYC',2,'{"length": [561]}','{}','[]',1,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(8,'f1025978c20583c70786e089','breed',1,'standard',1,NULL,NULL,0,NULL,100000,1.1123372300062328577e-01,100000,NULL,'-----Q-Q-K--AJ---Q-A-A---K/---K-----J---------KQJA--J',3465,'the bmn project','2026-12-25T20:34:22Z','2026-12-25T20:34:22Z','0.3.0','cpu','vector64','Intel(R) Xeon(R) Processor @ 2.00GHz',2,'{"length": [3465]}','{}','[]',0,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(9,'e1ec0ef7ac9c85b46be7180d','breed',1,'standard',1,NULL,'-----Q-Q-K--AJ---Q-A-A---K/---K-----J---------KQJA--J',1,NULL,20000,1.52774731999670621007e-01,20000,NULL,'-A-AQQ------J-------KJ-K--/---JK-Q--A--J--A-------K-Q',2663,'the bmn project','2026-12-25T20:34:30Z','2026-12-25T20:34:30Z','0.3.0','cpu','vector64','Intel(R) Xeon(R) Processor @ 2.00GHz',2,'{"length": [2663]}','{}','[]',0,NULL,NULL,NULL,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(10,'d6080716bad6b799d98cce31','rewind',1,'standard',2,NULL,NULL,0,NULL,20000,1.48444490005203988403e-02,20000,NULL,'----QJ--K-------AK------AK/--KJA----A---JQ-Q-J---Q---',2404,'the bmn project','2026-12-25T23:27:03Z','2026-12-25T23:27:03Z','0.4.0','cpu','vector64','Intel(R) Xeon(R) Processor @ 2.00GHz',2,'{"length": [2404]}','{}','[]',0,'record',1.34730497570498334246e+06,1.48444490005203988403e-02,0,0,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(11,'0273dc69577f5b1a9886d46e','loops',2,'18:J3Q2',1,NULL,NULL,0,NULL,5,9.71254659998521674424e-02,5,NULL,NULL,NULL,'the bmn project','2026-12-25T23:27:04Z','2026-12-25T23:27:04Z','0.4.0','cpu','scalar','Intel(R) Xeon(R) Processor @ 2.00GHz',2,'{}','{"reachable": 1, "deals": 6, "period_cards 32": 1, "period_tricks 6": 1}','["--------J/J-", "-----Q-J/J-", "--*-*-J/J-", "--*-*J/J-", "--J/J-", "----J/Q--"]',0,NULL,5.14637566751509254467e+01,0.0538338959995599,0,0,'[]',0,NULL,'[]',0,'{"period_cards":32,"period_tricks":6}',0);
INSERT INTO "run" VALUES(12,'8677874d200ed5a9a2880205','breed',2,'standard',1,NULL,NULL,0,NULL,100000,4.45972240013361442834e-02,100000,NULL,'------QJ--A-QJ---Q-K----JJ/----K----AA-------KQ---KA-',3383,'me','2026-12-30T03:44:57Z','2026-12-30T03:44:57Z','0.5.0.dev0','cpu','vector32','AMD EPYC',2,'{"length": [3383, 2977, 2958]}','{}','[]',0,'alerting',2.24606071270166197787e+06,4.45223940005234908312e-02,1,1,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(13,'3ddcd74f184066ed8df32568','breed',2,'standard',1,NULL,NULL,0,NULL,100000,4.5796729000358027406e-02,100000,NULL,'------QJ--A-QJ---Q-K----JJ/----K----AA-------KQ---KA-',3383,NULL,'2026-12-30T03:45:01Z','2026-12-30T03:45:01Z','0.5.0.dev0','cpu','vector32','AMD EPYC',2,'{"length": [3383, 2977, 2958]}','{}','[]',0,NULL,2.19002462622249685218e+06,4.5661586998903658241e-02,1,1,'[]',0,NULL,'[]',0,'{}',0);
INSERT INTO "run" VALUES(14,'8c2fb706ea1a514a00ad67d6','random',1,'standard',5,NULL,NULL,0,NULL,3,2.21217100079229567199e-03,3,NULL,'A-------Q---------J---JK--/------K---A-QQQ-AJ----KAJK',154,'Ann','2026-12-31T06:22:04Z','2026-12-31T06:22:04Z','0.5.0','cpu','vector64','AMD EPYC',2,'{"length": [154, 146, 60]}','{}','[]',0,'five',1.35613386077547397692e+03,2.21217100079229567199e-03,1,1,'[["AMD EPYC", 1393.4090821594723, 0.5230599913746116, true]]',0,NULL,'[]',0,'{}',0);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX find_by_cards ON find (deck, cards DESC, family, run) WHERE even;
CREATE INDEX find_by_tricks ON find (deck, tricks DESC, family, run) WHERE even;
CREATE INDEX find_by_family ON find (family) WHERE family IS NOT NULL;
CREATE INDEX find_by_cycle ON find (cycle) WHERE cycle IS NOT NULL;
CREATE INDEX find_by_run ON find (run, batch) WHERE run IS NOT NULL;
CREATE UNIQUE INDEX run_by_name ON run (name) WHERE NOT received;
CREATE INDEX waiting_alert ON alert (run) WHERE delivered_at IS NULL;
CREATE INDEX run_by_seed ON run (seed);
CREATE INDEX find_by_date ON find (deck, found_at, cards) WHERE even;
CREATE VIEW pieces AS
SELECT substr(value, 1, instr(value, '/') - 1) AS piece,
       substr(value, instr(value, '/') + 1) AS small_hand,
       instr(value, '/') - 1 AS cards, deck, run.id AS run
FROM run, json_each(run.pieces);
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
CREATE VIEW credited_cycle AS  -- of either game
SELECT cycle.id AS cycle, cycle.deck, position, cycle.period_cards, cycle.period_tricks,
       deals, example, swaps_seats, shape, coalesce(published_by, finder) AS finder,
       coalesce(published_at, found_at) AS found_at, coalesce(published_in, source) AS source,
       CASE WHEN find_id IS NULL THEN run END AS run
FROM cycle JOIN first_find ON first_find.cycle = cycle.id LEFT JOIN find ON find.id = first_find.id
LEFT JOIN published_find ON find_id = find.id;
CREATE VIEW runs AS
SELECT id AS run, strategy, strategy_version, deck, seed, games, seconds, best_cards, best,
       (SELECT count(*) FROM find WHERE find.run = run.id) AS finds,
       min_cards, survivor_cards, start, first_batch, max_games, max_seconds, finder,
       started_at, updated_at, bmn_version, backend || iif(on_cluster, ' cluster', '') AS backend,
       kernel, cpu, threads, tally, uid, received, name
FROM run;
CREATE VIEW censuses AS  -- each deck of which every deal was played; here, if it is `proven`
SELECT deck, coalesce(length(best) - 1, CAST(deck AS INTEGER)) AS size, games AS deals,
       best_cards AS longest_cards, best AS longest_deal,
       (SELECT coalesce(sum(value), 0) FROM json_each(tally) WHERE key LIKE 'c-%') AS infinite,
       (SELECT count(*) FROM json_each(tally) WHERE key LIKE 'c-%') AS cycles,
       max(NOT received) AS proven, id AS run
FROM run WHERE is_whole_census GROUP BY deck ORDER BY substr(deck, instr(deck, ':')), size;
CREATE VIEW finds AS
SELECT deal, deck, status, winner, cards, tricks,
       lead_in_cards, lead_in_tricks, period_cards, period_tricks, even, family, cycle,
       finder, found_at, source, run, batch, batch_games, parent, mutation, ancestors,
       CAST(substr(found_at, 1, 4) AS INTEGER) AS found_year, substr(deal, 1, instr(deal, '/') - 1) AS hand1, substr(deal, instr(deal, '/') + 1) AS hand2
FROM find WHERE deck NOT LIKE 'war:%';
CREATE VIEW war_finds AS
SELECT deal, deck, status, winner, tricks AS moves, lead_in_tricks AS lead_in,
       period_tricks AS period, family, cycle, finder, found_at, source, run, batch, parent,
       CAST(substr(found_at, 1, 4) AS INTEGER) AS found_year, substr(deal, 1, instr(deal, '/') - 1) AS hand1, substr(deal, instr(deal, '/') + 1) AS hand2
FROM find WHERE deck LIKE 'war:%';
CREATE VIEW cycles AS SELECT *, CAST(substr(found_at, 1, 4) AS INTEGER) AS found_year, substr(position, 1, instr(position, '/') - 1) AS hand1, substr(position, instr(position, '/') + 1) AS hand2
FROM credited_cycle WHERE deck NOT LIKE 'war:%';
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
COMMIT;
