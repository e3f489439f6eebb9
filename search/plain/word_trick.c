// Plays one trick of one game in registers, without a loop. A GPU screens starts in this way.
//
// A hand is up to 16 one-byte tokens in two 64-bit words, top card in the lowest byte and zeros
// after the last. A token is a court card with the gap of plain cards above it. A game is played
// only while both players hold a court card. Gaps and payments count ONE_PLAIN for each card.

#define FIRST_TWO_OF_EACH 0x5140
#define NEXT_TWO_OF_EACH 0x7362
#define EACH_BYTE(value) ((u64)(value) * 0x0101010101010101)

typedef struct ALIGNED(16) {
    u64 low, high;
    int courts;
    int bottom;  // the gap under the last court card
} PackedHand;

// A pile, or the first eight tokens of a longer one.
typedef struct {
    u64 tokens;
    int courts;
    int cards;    // up to the last court card
    int payment;  // what that last court card asks for
    bool is_paid;
} Pile;

// A game between two tricks.
typedef struct {
    PackedHand leader, other;
} PackedGame;

FN u64 joined(u32 low, u32 high) { return low | (u64)high << 32; }
FN int top_gap(PackedHand hand) { return hand.low & MAX_PLAIN * ONE_PLAIN; }

// Changes the first token's gap. Nothing carries out of a token, so half a word is enough.
FN u64 with_gap_changed(u64 tokens, int change) {
    return joined((u32)tokens + change, tokens >> 32);
}

// Removes a hand's top `count` tokens. `count` is at most 4, so each 32 bits of the result come
// from two neighbouring 32-bit words.
FN PackedHand without_top(PackedHand hand, int count) {
    u64 middle = joined(hand.low >> 32, hand.high);
    hand.low = joined(shifted_right(hand.low, 8 * count), shifted_right(middle, 8 * count));
    hand.high = shifted_right(hand.high, 8 * count);
    hand.courts -= count;
    return hand;
}

FN PackedHand with_tokens_under(PackedHand hand, u64 tokens, int count, int bottom) {
    int bits = 8 * hand.courts;
    tokens = with_gap_changed(tokens, hand.bottom);
    hand.low |= shifted_left(tokens, bits);
    hand.high |= shifted_right(tokens, 64 - bits) | shifted_left(tokens, bits - 64);
    hand.courts += count;
    hand.bottom = bottom;
    return hand;
}

// Packs a hand that is given as penalty values.
FN PackedHand packed(const u8 *cards, int count) {
    PackedHand hand = {0, 0, 0, 0};
    for (int index = 0; index < count; index++) {
        if (cards[index]) hand = with_tokens_under(hand, cards[index] - 1, 1, 0);
        else hand.bottom += ONE_PLAIN;
    }
    return hand;
}

// Sums the bytes under the mask. Each byte of the mask acts as a weight of 0 or -1.
FN int sum_where(u64 values, u64 mask) {
    return -(int)weighted_sum(values >> 32, mask >> 32, weighted_sum(values, mask, 0));
}

// Returns the pile that the top four tokens of each hand make when they are laid in turn. It ends
// at the first court card that the next token's gap pays.
FN Pile cut_pile(PackedGame game, bool other_opens) {
    u64 opener = other_opens ? game.other.low : game.leader.low;
    u64 answerer = other_opens ? game.leader.low : game.other.low;
    u32 early = permuted(opener, answerer, FIRST_TWO_OF_EACH);
    u32 late = permuted(opener, answerer, NEXT_TWO_OF_EACH);
    u64 laid = joined(early, late), from_fifth = joined(late, opener >> 32);
    u64 next_gaps = joined(laid >> 10, from_fifth >> 10) & EACH_BYTE(63);
    u64 paid = ((laid & EACH_BYTE(3)) - next_gaps) & EACH_BYTE(128);
    u64 in_pile = paid ^ (paid - 1);  // a borrow spoils only the tokens after it

    int courts = sum_where(EACH_BYTE(1), in_pile);
    int cards = (sum_where(laid | EACH_BYTE(3), in_pile) + courts) >> 2;
    int payment = ((permuted(early, late, courts - 1) & 3) + 1) * ONE_PLAIN;
    Pile pile = {laid & in_pile, courts, cards, payment, paid != 0};
    return pile;
}

// Returns what the winner, who leads next, and the loser have left once the pile is laid.
FN PackedGame after_laying(PackedGame game, bool other_opens, Pile pile) {
    bool other_wins = (pile.courts & 1) == other_opens;
    int lost = pile.courts >> 1;
    PackedGame after = {without_top(other_wins ? game.other : game.leader, pile.courts - lost),
                        without_top(other_wins ? game.leader : game.other, lost)};
    after.other.low = with_gap_changed(after.other.low, -pile.payment);
    return after;
}

// Plays a trick and takes its cards off `to_lay`. Returns true if a player is out of court cards:
// the game is then decided, and the other results mean nothing.
FN bool play_packed_trick(PackedGame *before, int *to_lay) {
    PackedGame game = *before;
    bool other_opens = top_gap(game.leader) > top_gap(game.other);
    // The plain cards that the answerer lays before the first court card join that card's gap.
    int to_leader = other_opens ? -top_gap(game.other) - ONE_PLAIN : top_gap(game.leader);
    game.leader.low = with_gap_changed(game.leader.low, to_leader);
    game.other.low = with_gap_changed(game.other.low, -to_leader);

    int kept;
    Pile pile = cut_pile(game, other_opens);
    if (pile.is_paid) {
        game = after_laying(game, other_opens, pile);
        kept = game.leader.courts;
    } else {  // one pile in 250 is longer than a word
        Pile first = pile;
        PackedGame rest = {without_top(game.leader, 4), without_top(game.other, 4)};
        pile = cut_pile(rest, other_opens);
        game = after_laying(rest, other_opens, pile);
        kept = game.leader.courts;
        game.leader = with_tokens_under(game.leader, first.tokens, first.courts, 0);
        *to_lay -= first.cards;
    }
    game.leader = with_tokens_under(game.leader, pile.tokens, pile.courts, pile.payment);
    *to_lay -= pile.cards + (pile.payment >> 2);
    *before = game;
    // With `kept` under 0, the zeros after the winner's last token were laid as jacks.
    return least_of(kept, game.other.courts - 1) < 0;
}
