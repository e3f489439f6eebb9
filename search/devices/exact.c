// Plays one game exactly, forwards and backwards, in a thread's own memory.
//
// A token is a court card with its gap, the count of plain cards above it. The tokens and their
// ring are those of `engine/kernels/tokens.py`, but a token is one byte. The steps are those of
// `forward.py` and `backward.py` there. A game's trunk is the part in which both hands end as a
// won pile ends, so that it can be played backwards without a choice.

#define NEXT 2
#define RING (NEXT * 4 * MAX_COURTS)  // a seat has room for a full hand and a full pile

typedef struct {
    int top;
    int bottom;  // the slot of the token after the last court card
} Slots;

typedef struct {
    Slots leader, other;
} Hands;

#define TOKEN(slot) ring[(slot) & (RING - 1)]

FN int gap(int token) { return token >> 2; }
FN int penalty(int token) { return (token & 3) + 1; }
FN bool has_a_court_card(Slots hand) { return hand.top < hand.bottom; }

FN void swap_hands(Slots *one, Slots *other) {
    Slots hand = *one;
    *one = *other;
    *other = hand;
}

FN Slots loaded_hand(u8 *ring, int top, const u8 *cards, int count) {
    Slots hand = {top, top};
    int above = 0;
    for (int index = 0; index < count; index++) {
        int card = cards[index];
        TOKEN(hand.bottom) = above * ONE_PLAIN + card - 1;  // kept only for a court card
        hand.bottom += card ? NEXT : 0;
        above = card ? 0 : above + 1;
    }
    TOKEN(hand.bottom) = above * ONE_PLAIN;
    return hand;
}

// Loads both hands from penalty values, of which the first `split` are the leader's.
FN Hands loaded(u8 *ring, const u8 *cards, int split, int count) {
    Hands hands = {loaded_hand(ring, 0, cards, split),
                   loaded_hand(ring, 1, cards + split, count - split)};
    return hands;
}

// Plays a trick and adds its cards to `cards`. If the game ends, returns false and spoils `hands`.
FN bool play_trick(u8 *ring, Hands *hands, int *cards) {
    // The opening: plain cards in turn, until somebody turns up a court card or has no card.
    Slots last = hands->leader, payer = hands->other;
    int led = TOKEN(last.top), answered = TOKEN(payer.top);
    bool leader_opens = gap(led) <= gap(answered);
    int opening = least_of(gap(led), gap(answered) + 1) * ONE_PLAIN;  // the answerer's share
    int first = (leader_opens ? led : answered) + opening;
    int answer = (leader_opens ? answered : led) - opening;
    if (!leader_opens) swap_hands(&last, &payer);
    *cards += gap(first);
    if (!has_a_court_card(last)) return false;

    // The exchange: each answers a court card with the next one, until a gap pays the penalty.
    // The pile is written under both hands, as it is not yet known who will take it.
    int due = penalty(first), pile = NEXT;
    last.top += NEXT;
    *cards += 1;
    while (gap(answer) < due && has_a_court_card(payer)) {
        TOKEN(last.bottom + pile) = TOKEN(payer.bottom + pile) = answer;
        *cards += gap(answer) + 1;
        due = penalty(answer);
        pile += NEXT;
        payer.top += NEXT;
        swap_hands(&last, &payer);
        answer = TOKEN(payer.top);
    }
    *cards += least_of(gap(answer), due);
    if (gap(answer) <= due && !has_a_court_card(payer)) return false;

    TOKEN(payer.top) = answer - due * ONE_PLAIN;
    TOKEN(last.bottom) += first;
    last.bottom += pile;
    TOKEN(last.bottom) = due * ONE_PLAIN;
    hands->leader = last;
    hands->other = payer;
    return true;
}

// Returns the cards to the game's end, or 0 if it still goes on after so many tricks or cards.
FN int cards_to_the_end(u8 *ring, Hands hands, int most_tricks, int most_cards) {
    int cards = 0;
    for (int tricks = 0; tricks < most_tricks && cards < most_cards; tricks++)
        if (!play_trick(ring, &hands, &cards)) return cards;
    return 0;
}

FN bool ends_as_a_pile(const u8 *ring, Slots hand) {
    return has_a_court_card(hand) && gap(TOKEN(hand.bottom)) == penalty(TOKEN(hand.bottom - NEXT));
}

FN bool is_on_a_trunk(const u8 *ring, Hands hands) {
    return ends_as_a_pile(ring, hands.leader) && ends_as_a_pile(ring, hands.other);
}

// Deals back the pile that starts `opening` plain cards above the leader's slot `start`.
FN void unplay(u8 *ring, Hands *hands, int start, int opening) {
    Slots winner = hands->leader, payer = hands->other, last = {winner.top, start};
    int first = TOKEN(start);
    TOKEN(start) = (gap(first) - opening) * ONE_PLAIN;
    TOKEN(payer.top) += TOKEN(winner.bottom);
    for (int slot = winner.bottom - NEXT; slot > start; slot -= NEXT) {
        last.top -= NEXT;
        TOKEN(last.top) = TOKEN(slot);
        swap_hands(&last, &payer);
    }
    last.top -= NEXT;
    TOKEN(last.top) = opening / 2 * ONE_PLAIN + penalty(first) - 1;
    TOKEN(payer.top) += (opening + 1) / 2 * ONE_PLAIN;
    if (opening & 1) swap_hands(&last, &payer);
    hands->leader = last;
    hands->other = payer;
}

// Takes back one trick, and returns its cards; 0 if the trunk begins here.
FN int unplay_on_the_trunk(u8 *ring, Hands *hands) {
    Slots winner = hands->leader;
    int cards = gap(TOKEN(winner.bottom)), start = winner.bottom, opening = -1;
    while (opening < 0 && start > winner.top) {
        start -= NEXT;
        int before = (start > winner.top ? start : winner.bottom) - NEXT, above = gap(TOKEN(start));
        opening = above - penalty(TOKEN(before));
        cards += 1 + (opening < 0 ? above : opening);
    }
    if (opening < 0) return 0;
    unplay(ring, hands, start, opening);
    return cards;
}

// Plays a game that ends back to where its trunk begins. Returns the cards taken back.
FN int cards_along_the_trunk(u8 *ring, Hands hands) {
    int cards = 0;
    for (int trick = is_on_a_trunk(ring, hands); trick; cards += trick)
        trick = unplay_on_the_trunk(ring, &hands);
    return cards;
}
