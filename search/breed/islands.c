// Grows islands on a GPU, one in each thread's registers. `reference.py` has the rule, `layout.py`
// the constants, and `gpu.py` the order of the launches. `step`, `depart` and `arrive` come before
// this file: they are the circuit, gate by gate.

typedef struct ALIGNED(16) {
    u32 words[ROW_PLANES / 32];
} Row;

// An island's state, as it is kept between launches.
typedef struct {
    u32 unstarted;  // games
    u32 height;     // of its stack
    u32 rounds_to_a_tick;
    u32 has_games;  // in its lanes or on its stack
    u32 planes[KEPT_PLANES];
} Island;

// A stack begins with LANES rows of zeros, which free lanes take if it is empty.
typedef struct {
    Row rows[LANES + STACK_ROOM];
} Stack;

typedef struct ALIGNED(8) {      // so that it is written in three pieces, and not six
    u32 words[ROW_PLANES / 32];  // its row
    u32 island;                  // among those of the group
    u32 cards;                   // of its trunk, as far as that is known
} Leaver;

// The counters of one launch of `grow` and of the second stage after it.
typedef struct {
    u32 leavers, lasting, candidates;
    u32 waiting;     // islands that stopped for want of roots, or all once the queue is full
    u32 unfinished;  // islands
    u32 rounds;      // the most that any island played
} Counts;

// Counts the games that this thread's island starts, given the games of the whole group.
FN int games_of_the_island(u64 games) {
    u64 before = (u64)THREAD * ISLAND_GAMES;
    return games <= before ? 0 : games - before < ISLAND_GAMES ? games - before : ISLAND_GAMES;
}

// ---- Rows and tokens, as in `rows.py`

#define OLD (3 << STAGE_BIT)

FN int byte_of(int token) {
    int rank = penalty(token);
    if (rank == LOWER || rank == LOWER + 1) return gap(token) | (rank - LOWER) << HIGH_BIT | OLD;
    return gap(token) | (rank > 1) << HIGH_BIT;
}

FN int token_of(int byte) {
    int high = byte >> HIGH_BIT & 1;
    int rank = byte & OLD ? LOWER + high : 1 + high * (LOWER == 3 ? 1 : 3);
    return (byte & MAX_GAP) * ONE_PLAIN + rank - 1;
}

// Writes a row with the leader as hand A and every card old. Returns false if a gap is too wide.
FN bool pack(const u8 *ring, Hands hands, Row *row) {
    int split = (hands.leader.bottom - hands.leader.top) / NEXT;
    u32 header = split << SPLIT_AT | 1 << A_LEADS_AT;
    header |= (gap(TOKEN(hands.leader.bottom)) - 1) << BOTTOM_A_AT;
    header |= (gap(TOKEN(hands.other.bottom)) - 1) << BOTTOM_B_AT;
    bool fits = true;
    UNROLLED for (int place = 0; place < ROW_BYTES; place++) {
        u32 byte = (header >> place & 1) << HEADER_BIT;
        if (place < COURTS) {
            int token = TOKEN(place < split ? hands.leader.top + NEXT * place
                                            : hands.other.top + NEXT * (COURTS - 1 - place));
            byte |= byte_of(token);
            fits &= gap(token) <= MAX_GAP;
        }
        row->words[place / 4] |= byte << 8 * (place % 4);
    }
    return fits;
}

FN int byte_at(Leaver leaver, int place) {
    return leaver.words[place / 4] >> 8 * (place % 4) & 255;
}

FN int header_of(Leaver leaver) {
    int header = 0;
    UNROLLED for (int place = 0; place < ROW_BYTES; place++)
        header |= byte_at(leaver, place) >> HEADER_BIT << place;
    return header;
}

FN Hands unpacked(Leaver leaver, u8 *ring) {
    int header = header_of(leaver), split = header >> SPLIT_AT & 15;
    Hands hands = {{0, NEXT * split}, {1, 1 + NEXT * (COURTS - split)}};
    UNROLLED for (int place = 0; place < COURTS; place++) {
        int slot = place < split ? NEXT * place : 1 + NEXT * (COURTS - 1 - place);
        TOKEN(slot) = token_of(byte_at(leaver, place));
    }
    TOKEN(hands.leader.bottom) = ((header >> BOTTOM_A_AT & 3) + 1) * ONE_PLAIN;
    TOKEN(hands.other.bottom) = ((header >> BOTTOM_B_AT & 3) + 1) * ONE_PLAIN;
    if (!(header >> A_LEADS_AT & 1)) swap_hands(&hands.leader, &hands.other);
    return hands;
}

// ---- Roots

typedef struct {
    u64 seed;
    GLOBAL const u8 *positions;
    GLOBAL const u8 *splits;
    u64 count;
    bool is_shuffled;
} Origins;

// Plays an origin until each hand ends in a paid court card. Returns false if the game ends
// first, or if the circuit cannot hold it.
FN bool make_root(Origins origins, u64 game, Row *row) {
    u8 cards[CARDS], ring[RING];
    u64 stream = stream_of(origins.seed, game), place = game % origins.count;
    for (int index = 0; index < CARDS; index++)
        cards[index] = origins.positions[place * CARDS + index];
    if (origins.is_shuffled) shuffle(&stream, cards, CARDS);
    for (u64 laps = origins.is_shuffled ? 0 : game / origins.count; laps; laps >>= 1) {
        int one = below(&stream, CARDS), other = below(&stream, CARDS);
        swap_cards(cards, one, other);
    }
    Hands hands = loaded(ring, cards, origins.splits[place], CARDS);
    for (int laid = 0; !is_on_a_trunk(ring, hands);)
        if (!play_trick(ring, &hands, &laid)) return false;
    return pack(ring, hands, row);
}

// Resets every island of a group, so that it has no games yet and an empty stack.
KERNEL clear(GLOBAL Island *islands, GLOBAL Stack *stacks, u64 games) {
    Island new_island = {(u32)games_of_the_island(games)};
    Row zeros = {{0}};
    islands[THREAD] = new_island;
    for (int lane = 0; lane < LANES; lane++) stacks[THREAD].rows[lane] = zeros;
}

// Gives roots to each island that has no game left.
KERNEL plant(GLOBAL Island *islands, GLOBAL Stack *stacks, u64 first_game, u64 games, u64 seed,
             GLOBAL const u8 *positions, GLOBAL const u8 *splits, u64 count, u64 is_shuffled) {
    GLOBAL Island *island = islands + THREAD;
    int first = games_of_the_island(games) - island->unstarted;
    int roots = least_of(ROOTS, island->unstarted);
    if (island->has_games || !roots) return;
    Origins origins = {seed, positions, splits, count, is_shuffled != 0};
    for (int game = first; game < first + roots; game++) {
        Row root = {{0}};
        if (make_root(origins, first_game + (u64)THREAD * ISLAND_GAMES + game, &root))
            stacks[THREAD].rows[LANES + island->height++] = root;
    }
    island->unstarted -= roots;
    island->rounds_to_a_tick = 0;
    island->has_games = true;
}

// ---- A round

// Swaps the blocks of `bits` by `bits` that lie across the diagonal of 32 words.
FN void cross(u32 *words, int bits, u32 low_blocks) {
    UNROLLED for (int index = 0; index < 32; index++) {
        if (index & bits) continue;
        u32 upper = words[index], lower = words[index + bits];
        if (bits >= 8) {
            words[index] = permuted(upper, lower, bits == 16 ? 0x5410 : 0x6240);
            words[index + bits] = permuted(upper, lower, bits == 16 ? 0x7632 : 0x7351);
        } else {
            GATE(words[index], 0xe4, upper, lower << bits, low_blocks);
            GATE(words[index + bits], 0xe4, upper >> bits, lower, low_blocks);
        }
    }
}

// Turns planes into rows, and back. Word w of lane j's row is then planes[32 * w + j].
FN void transpose(u32 *planes) {
    UNROLLED for (int first = 0; first < ROW_PLANES; first += 32) {
        cross(planes + first, 16, 0x0000FFFF);
        cross(planes + first, 8, 0x00FF00FF);
        cross(planes + first, 4, 0x0F0F0F0F);
        cross(planes + first, 2, 0x33333333);
        cross(planes + first, 1, 0x55555555);
    }
}

#define WORDS_OF(lane) {planes[lane], planes[32 + lane], planes[64 + lane], planes[96 + lane]}

// Adds the leavers to the queue. Returns how many it held before them, or 0 if there are none.
FN u32 send_leavers_on(const u32 *planes, GLOBAL Leaver *leavers, GLOBAL Counts *counts) {
    if (!planes[LEAVERS]) return 0;
    u32 before = ATOMIC_ADD(&counts->leavers, (u32)POPCOUNT(planes[LEAVERS]));
    leavers += before;
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        Leaver leaver = {WORDS_OF(lane), THREAD, 0};
        if (planes[LEAVERS] >> lane & 1) *leavers++ = leaver;
    }
    return before;
}

// Pushes the parents on the stack, and refills the free lanes from it.
FN void exchange(u32 *planes, GLOBAL Island *island, GLOBAL Stack *stack) {
    int children = POPCOUNT(planes[PARENTS]), free_lanes = POPCOUNT(planes[FREE]);
    int height = island->height + children;
    GLOBAL Row *top = stack->rows + LANES + island->height;
    island->unstarted -= children;
    island->has_games = free_lanes < LANES || height > 0;
    island->height = height - least_of(free_lanes, height);

    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        Row row = {WORDS_OF(lane)};
        if (planes[PARENTS] >> lane & 1) *top++ = row;
    }
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        if (!(planes[FREE] >> lane & 1)) continue;
        Row row = *--top;
        UNROLLED for (int word = 0; word < ROW_PLANES / 32; word++)
            planes[32 * word + lane] = row.words[word];
    }
}

// Sets a field of `bits` planes to the same number in every lane.
FN void fill(u32 *planes, int bits, u32 number) {
    UNROLLED for (int bit = 0; bit < bits; bit++) planes[bit] = -(number >> bit & 1);
}

// Plays the steps of one round. They are unrolled in pairs, so that the second step of a pair can
// put each plane back in its register.
FN void play_the_steps(u32 *planes) {
    IN_PAIRS for (int number = 0; number < STEPS; number++) {
        step(planes);
        if (number == STEPS / 2) planes[RAN] = planes[MOVED];
    }
}

typedef struct {
    u32 rounds_in_a_tick, age_to_survive, age_to_keep;
} Ages;

// Sets the planes that control the round's service. The lower the stack, the faster the cards age,
// so that more children are born.
FN void give_orders(u32 *planes, GLOBAL Island *island, Ages ages) {
    int height = island->height, wait = island->rounds_to_a_tick;
    fill(planes + PACE, 3, FASTEST_PACE - least_of(height / HEIGHT_OF_A_PACE, FASTEST_PACE));
    fill(planes + MAY_BREED, 1, least_of(STACK_ROOM - height, island->unstarted) >= LANES);
    fill(planes + TICKS, 1, wait == 0);
    fill(planes + AGE_TO_SURVIVE, 4, ages.age_to_survive);
    fill(planes + AGE_TO_KEEP, 4, ages.age_to_keep);
    island->rounds_to_a_tick = (wait ? wait : ages.rounds_in_a_tick) - 1;
}

// Plays up to `most_rounds` of each island, and saves its state. An island stops early when it
// finds more than `most_leavers` in the queue, so each adds at most one round's leavers more.
// All islands stop early once more than `most_waiting` are waiting for roots. That only saves time,
// so a stale count does no harm. This kernel needs every register: after a change, look for spills
// with scripts/measure/instructions.py.
KERNEL grow(GLOBAL Island *islands, GLOBAL Stack *stacks, u64 rounds_in_a_tick, u64 age_to_survive,
            u64 age_to_keep, u64 most_rounds, u64 most_leavers, u64 most_waiting,
            GLOBAL Leaver *leavers, GLOBAL Counts *counts) {
    GLOBAL Island *island = islands + THREAD;
    Ages ages = {(u32)rounds_in_a_tick, (u32)age_to_survive, (u32)age_to_keep};
    u32 planes[PLANES], rounds = 0;
    bool is_full;
    if (!island->has_games) return;
    UNROLLED for (int plane = 0; plane < PLANES; plane++)
        planes[plane] = plane < KEPT_PLANES ? island->planes[plane] : 0;

    do {
        play_the_steps(planes);
        give_orders(planes, island, ages);
        depart(planes);
        transpose(planes);
        is_full = send_leavers_on(planes, leavers, counts) > (u32)most_leavers;
        exchange(planes, island, stacks + THREAD);
        transpose(planes);
        arrive(planes);
    } while ((++rounds < (u32)most_rounds) & (island->has_games != 0) & !is_full &
             (PEEK(&counts->waiting) <= (u32)most_waiting));

    UNROLLED for (int plane = 0; plane < KEPT_PLANES; plane++)
        island->planes[plane] = planes[plane];
    if (is_full) ATOMIC_MAX(&counts->waiting, THREADS);
    if (!island->has_games && island->unstarted) ATOMIC_ADD(&counts->waiting, 1u);
    if (island->has_games || island->unstarted) ATOMIC_ADD(&counts->unfinished, 1u);
    ATOMIC_MAX(&counts->rounds, rounds);
}

// ---- The second stage, in two kernels, so that the few games to play back fill whole warps

// Plays each leaver to its end, and passes it on if it lasts until it would have been a survivor.
KERNEL play_ahead(GLOBAL const Leaver *leavers, u64 age_to_survive, u64 cards_in_a_tick,
                  u64 most_cards, GLOBAL Leaver *lasting, GLOBAL Counts *counts) {
    u8 ring[RING];
    for (u32 index = THREAD; index < counts->leavers; index += THREADS) {
        Leaver leaver = leavers[index];
        int ticks_to_last = (int)age_to_survive - (header_of(leaver) >> AGE_AT);
        int cards = cards_to_the_end(ring, unpacked(leaver, ring), most_cards, most_cards);
        leaver.cards = cards ? cards : ENDLESS;
        if ((int)leaver.cards >= ticks_to_last * (int)cards_in_a_tick)
            lasting[ATOMIC_ADD(&counts->lasting, 1u)] = leaver;
    }
}

// Plays each game back along its trunk, and passes it on if `Survivors.candidates` might keep it.
// The CPU will check the `audited` islands from `first_audited` on, so all their games pass.
KERNEL play_back(GLOBAL const Leaver *lasting, u64 min_cards, u64 margin, u64 first_audited,
                 u64 audited, GLOBAL Leaver *candidates, GLOBAL Counts *counts) {
    u8 ring[RING];
    for (u32 index = THREAD; index < counts->lasting; index += THREADS) {
        Leaver leaver = lasting[index];
        if (leaver.cards != ENDLESS) {
            leaver.cards += cards_along_the_trunk(ring, unpacked(leaver, ring));
            bool is_audited = leaver.island - first_audited < audited;
            if (leaver.cards + margin < min_cards && !is_audited) continue;
        }
        candidates[ATOMIC_ADD(&counts->candidates, 1u)] = leaver;
    }
}
