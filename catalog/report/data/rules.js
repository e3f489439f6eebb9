"use strict";

// The rules of the game. These scripts are joined into one, and this is the first.

const MAX_TRICKS = 50000;

// A state is the table after a trick. Players are 0 and 1; the leader won that trick.
function playTrick({ hands, leader, cards }) {
  const laid = [0, 0];
  const pile = [];
  let player = leader;
  let due = 0;
  while (laid[player] < hands[player].length) {
    const card = hands[player][laid[player]++];
    pile.push({ card, player });
    if (card !== "-" || due === 0) {
      due = "-JQKA".indexOf(card);
      player = 1 - player;
    } else if (--due === 0) {
      break;
    }
  }
  const after = hands.map((hand, seat) => hand.slice(laid[seat]));
  after[1 - player] += pile.map(({ card }) => card).join("");
  return { hands: after, leader: 1 - player, cards: cards + pile.length, pile };
}

// Plays to the end, or until a state comes again; `entry` is then where the cycle begins.
function playGame(hands) {
  const states = [{ hands, leader: 0, cards: 0, pile: [] }];
  const seen = new Map();
  while (states.at(-1).hands.every(Boolean) && states.length <= MAX_TRICKS) {
    const key = `${states.at(-1).hands} ${states.at(-1).leader}`;
    if (seen.has(key)) return { states, entry: seen.get(key) };
    seen.set(key, states.length - 1);
    states.push(playTrick(states.at(-1)));
  }
  return { states, entry: null };
}
