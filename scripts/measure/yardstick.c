/* The speed baseline: shuffle, then play card by card, on one core.
 * compare_yardstick.py times bmn beside it.
 *
 *   cc -O3 -march=native yardstick.c -o yardstick && ./yardstick 3000000
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t seed = 1;

static unsigned below(unsigned n) {
    seed += 0xa0761d6478bd642fULL;
    __uint128_t m = (__uint128_t)seed * (seed ^ 0xe7037ed1a0b428dbULL);
    return (((uint64_t)(m ^ (m >> 64)) >> 32) * n) >> 32;
}

/* Plays one deal. Hands are 256-byte rings, so the 8-bit indices wrap by themselves. */
static int play(const uint8_t *deck, long *tricks) {
    uint8_t hand[2][256], head[2] = {0, 0}, tail[2] = {26, 26}, pile[52];
    int turn = 0, due = 0, size = 0, cards = 0;
    memcpy(hand[0], deck, 26);
    memcpy(hand[1], deck + 26, 26);
    while (head[turn] != tail[turn] && cards < 20000) {
        uint8_t card = pile[size++] = hand[turn][head[turn]++];
        cards++;
        if (card || !due) {
            due = card;
            turn ^= 1;
        } else if (!--due) {
            turn ^= 1;
            for (int i = 0; i < size; i++) hand[turn][tail[turn]++] = pile[i];
            size = 0;
            ++*tricks;
            if (head[!turn] == tail[!turn]) break;
        }
    }
    *tricks += size > 0;
    return cards;
}

int main(int argc, char **argv) {
    long games = argc > 1 ? atol(argv[1]) : 3000000, cards = 0, tricks = 0;
    uint8_t deck[52] = {0};
    for (int i = 0; i < 16; i++) deck[i] = 1 + i % 4;
    clock_t start = clock();
    for (long g = 0; g < games; g++) {
        for (int i = 51; i > 0; i--) {
            int j = below(i + 1);
            uint8_t card = deck[i];
            deck[i] = deck[j];
            deck[j] = card;
        }
        cards += play(deck, &tricks);
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("{\"games_per_second\": %.0f, \"mean_cards\": %.2f, \"mean_tricks\": %.2f}\n",
           games / seconds, (double)cards / games, (double)tricks / games);
}
