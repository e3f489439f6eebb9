"use strict";

const MAX_CARDS = 1000;
const MAX_TRICKS = 50000;
const STEP_MILLISECONDS = 220;
const element = (id) => document.getElementById(id);
const slider = element("trick");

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

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function describe({ states, entry }) {
  const last = states.at(-1);
  const tricks = states.length - 1;
  const span = (cards, tricks) => `${count(cards, "card")} and ${count(tricks, "trick")}`;
  if (entry !== null) {
    const period = span(last.cards - states[entry].cards, tricks - entry);
    return `Never ends: after ${span(states[entry].cards, entry)} it repeats every ${period} (shaded).`;
  }
  if (last.hands.every(Boolean)) return `Still going after ${span(last.cards, tricks)}.`;
  return `Player ${last.leader + 1} wins after ${span(last.cards, tricks)}.`;
}

let game = null;
let timer = null;
const lastTrick = () => game.states.length - 1;
const across = (trick) => (1000 * trick) / lastTrick();

function drawChart() {
  const deck = game.states[0].hands.join("").length;
  for (const seat of [0, 1]) {
    const points = game.states.map(({ hands }, trick) => `${across(trick)},${100 - (100 * hands[seat].length) / deck}`);
    element(`sizes${seat + 1}`).setAttribute("points", points.join(" "));
  }
  const start = game.entry === null ? 1000 : across(game.entry);
  element("period").setAttribute("x", start);
  element("period").setAttribute("width", 1000 - start);
}

function drawCards(id, cards) {
  element(id).replaceChildren(...cards.map(({ card, player }) => {
    const face = document.createElement("span");
    face.className = `player${player + 1}${card === "-" ? "" : " court"}`;
    face.textContent = card;
    return face;
  }));
}

function showTrick(wanted) {
  const trick = Math.max(0, Math.min(wanted, lastTrick()));
  const { hands, leader, cards, pile } = game.states[trick];
  const where = `Trick ${trick} of ${lastTrick()}, ${count(cards, "card")} laid`;
  slider.value = trick;
  slider.setAttribute("aria-valuetext", where);
  element("where").textContent = where;
  hands.forEach((hand, player) => {
    const leads = player === leader && hands.every(Boolean) ? ", leads" : "";
    element(`name${player + 1}`).textContent = `Player ${player + 1}: ${count(hand.length, "card")}${leads}`;
    drawCards(`hand${player + 1}`, [...hand].map((card) => ({ card, player })));
  });
  element("taken").textContent = trick ? `The pile that player ${leader + 1} took` : "No pile yet";
  drawCards("pile", pile);
  for (const end of ["x1", "x2"]) element("cursor").setAttribute(end, across(trick));
}

function setRunning(running) {
  clearInterval(timer);
  timer = running ? setInterval(advance, STEP_MILLISECONDS) : null;
  element("run").textContent = running ? "Pause" : "Play";
}

function advance() {
  if (slider.valueAsNumber < lastTrick()) showTrick(slider.valueAsNumber + 1);
  else if (game.entry !== null) showTrick(game.entry + 1);
  else setRunning(false);
}

function load(text) {
  const deal = text.replace(/\s/g, "").toUpperCase();
  const isDeal = /^[-JQKA]+\/[-JQKA]+$/.test(deal) && deal.length <= MAX_CARDS + 1;
  setRunning(false);
  element("deal").value = text;
  element("game").hidden = !isDeal;
  if (!isDeal) {
    element("result").textContent = `Write two hands with - J Q K A and a / between them, ${MAX_CARDS} cards at most.`;
    return;
  }
  game = playGame(deal.split("/"));
  element("result").textContent = describe(game);
  slider.max = lastTrick();
  drawChart();
  showTrick(0);
}

function goTo(trick) {
  setRunning(false);
  showTrick(trick);
}

element("choose").addEventListener("submit", (event) => {
  event.preventDefault();
  load(element("deal").value);
});
slider.addEventListener("input", () => goTo(slider.valueAsNumber));
element("back").addEventListener("click", () => goTo(slider.valueAsNumber - 1));
element("forward").addEventListener("click", () => goTo(slider.valueAsNumber + 1));
element("run").addEventListener("click", () => {
  if (timer === null && slider.valueAsNumber === lastTrick()) showTrick(0);
  setRunning(timer === null);
});
element("chart").addEventListener("click", (event) => {
  const box = element("chart").getBoundingClientRect();
  goTo(Math.round(((event.clientX - box.left) / box.width) * lastTrick()));
});
element("game").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target !== slider) goTo(slider.valueAsNumber + step);
});
for (const button of document.querySelectorAll("button.deal")) {
  button.addEventListener("click", () => {
    load(button.dataset.deal);
    element("viewer").scrollIntoView();
    slider.focus({ preventScroll: true });
  });
}
const firstDeal = document.querySelector("button.deal");
if (firstDeal) load(firstDeal.dataset.deal);
