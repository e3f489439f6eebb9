// Deals the hands of `dealing.py`, and screens the starts that they make.
//
// hands[2 * row + side] is a hand. Rows and starts are counted from the launch's first round.

#define TRICKS_IN_A_TURN 3

// Shuffles a hand so that it ends in a court card and exactly the plain cards that pay it.
FN void shuffle_to_end_as_a_pile(u64 *stream, u8 *hand, int count) {
    int last = count;
    for (int tries = 0; tries < TRIES; tries++) {
        last = count;
        do {
            last--;
            swap_cards(hand, last, below(stream, last + 1));
        } while (!hand[last] && count - last <= 4 && last > 0);
        if (hand[last] && hand[last] == count - 1 - last) break;
    }
    shuffle(stream, hand, last);
}

FN u64 stream_for(u64 seed, u64 pool, int hand) {
    return stream_of(seed, pool * (2 * SIDE + 1) + hand);
}

// A thread deals both hands of one row.
KERNEL deal(GLOBAL const u8 *deck, u64 size, u64 seed, u64 promising, u64 first_row,
            GLOBAL PackedHand *hands) {
    u8 split[MAX_CARDS], hand[MAX_CARDS / 2];
    u64 row = first_row + THREAD, pool = row / SIDE, stream = stream_for(seed, pool, 2 * SIDE);
    int dealt_each = size / 2;
    for (int index = 0; index < (int)size; index++) split[index] = deck[index];
    if (promising)
        for (int pair = 0; pair < dealt_each; pair++) shuffle(&stream, split + 2 * pair, 2);
    else
        shuffle(&stream, split, size);
    for (int side = 0; side < 2; side++) {
        stream = stream_for(seed, pool, side * SIDE + row % SIDE);
        for (int index = 0; index < dealt_each; index++) hand[index] = split[2 * index + side];
        if (promising) shuffle_to_end_as_a_pile(&stream, hand, dealt_each);
        else shuffle(&stream, hand, dealt_each);
        hands[2 * THREAD + side] = packed(hand, dealt_each);
    }
}

// Returns the game of a start. Its hands are paired as by `rows_of` in `dealing.py`.
FN PackedGame dealt(GLOBAL const PackedHand *hands, u32 start) {
    u32 turn = start / SIDE, pool = start / (POOLS * SIDE * SIDE) * POOLS + turn % POOLS;
    PackedGame game = {hands[2 * (pool * SIDE + start % SIDE)],
                       hands[2 * (pool * SIDE + (start + turn / POOLS) % SIDE) + 1]};
    return game;
}

// Screens the starts from `first` to `end`. Counts the survivors, and stores as many as fit.
//
// One loop plays all of a thread's games, a few tricks at a time, so that threads stay in step
// however their games differ. Taking the next game comes first in the loop: if it came after the
// tricks, the compiler would make an inner loop that plays each game to its end.
KERNEL screen(GLOBAL const PackedHand *hands, u64 first, u64 end, u64 threshold,
              GLOBAL u32 *survivors, GLOBAL u32 *count) {
    int start = first + THREAD, last = end - 1, to_lay = threshold;
    PackedGame game = dealt(hands, least_of(start, last));
    bool is_decided = false;
    while (start <= last) {
        if (is_decided | (to_lay <= 0)) {
            if (!is_decided) {
                u32 place = ATOMIC_ADD(count, 1u);
                if (place < ROOM_FOR_SURVIVORS) survivors[place] = start;
            }
            start += THREADS;
            game = dealt(hands, least_of(start, last));
            to_lay = threshold;
        }
        int tricks = TRICKS_IN_A_TURN;
        ROLLED do is_decided = play_packed_trick(&game, &to_lay);
        while (!(is_decided | (to_lay <= 0) | (--tricks == 0)));
    }
}
