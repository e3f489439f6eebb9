// The viewer: one game, and the trick that it shows.

const STEP_MILLISECONDS = 220;
const element = (id) => document.getElementById(id);
const slider = element("trick");

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function describe({ states, entry }) {
  const last = states.at(-1);
  const tricks = states.length - 1;
  const span = (cards, tricks) => `${count(cards, "card")} and ${count(tricks, "trick")}`;
  if (entry !== null) {
    const period = span(last.cards - states[entry].cards, tricks - entry);
    return `Never ends: after ${span(states[entry].cards, entry)} it repeats every ${period}.`;
  }
  if (last.hands.every(Boolean)) return `Still going after ${span(last.cards, tricks)}.`;
  return `Player ${last.leader + 1} wins after ${span(last.cards, tricks)}.`;
}

let game = null;
let timer = null;
const lastTrick = () => game.states.length - 1;
const across = (trick) => (1000 * trick) / lastTrick();
const dealShown = () => game.states[0].hands.join("/");

// An endless game's last state is that of its entry, so it goes on with the trick after that.
function nextTrick() {
  const wraps = game.entry !== null && slider.valueAsNumber === lastTrick();
  return (wraps ? game.entry : slider.valueAsNumber) + 1;
}

function phaseOf(trick) {
  if (game.entry === null) return "";
  if (trick > game.entry) return `: period, ${trick - game.entry} of ${lastTrick() - game.entry}`;
  return game.entry ? `: lead-in, ${trick} of ${game.entry}` : ": the period begins at once";
}

function drawChart() {
  const deck = game.states[0].hands.join("").length;
  for (const seat of [0, 1]) {
    const points = game.states.map(({ hands }, trick) => `${across(trick)},${100 - (100 * hands[seat].length) / deck}`);
    element(`sizes${seat + 1}`).setAttribute("points", points.join(" "));
  }
  const start = game.entry === null ? 1000 : across(game.entry);
  element("period").setAttribute("x", start);
  element("period").setAttribute("width", 1000 - start);
  for (const end of ["x1", "x2"]) element("boundary").setAttribute(end, start);
  element("game").classList.toggle("endless", game.entry !== null);
  element("entry").textContent = game.entry ? `after trick ${game.entry}` : "with the first trick";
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
  const where = `Trick ${trick} of ${lastTrick()}, ${count(cards, "card")} laid${phaseOf(trick)}`;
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
  if (nextTrick() > lastTrick()) goTo(lastTrick());
  else showTrick(nextTrick());
}

// Returns whether the text is a deal. If not, the viewer says why.
function load(text) {
  setRunning(false);
  element("warning").hidden = true;
  try {
    game = playGame(readDeal(text, Number(element("deal").dataset.deckSize)));
  } catch (error) {
    if (!(error instanceof NotADeal)) throw error;
    game = null;
    element("result").textContent = error.message;
  }
  element("deal").value = game ? dealShown() : text;
  element("game").hidden = !game;
  if (!game) return false;
  const [one, two] = game.states[0].hands.map((hand) => hand.length);
  element("warning").textContent = `The hands are uneven, ${one} against ${two}: this is a position, not a deal.`;
  element("warning").hidden = one === two;
  element("result").textContent = describe(game);
  slider.max = lastTrick();
  drawChart();
  showTrick(0);
  return true;
}

function goTo(trick) {
  setRunning(false);
  showTrick(trick);
  rememberTrick();
}

const STEPS = {
  start: () => goTo(0),
  back: () => goTo(slider.valueAsNumber - 1),
  forward: () => goTo(nextTrick()),
  end: () => goTo(lastTrick()),
};
const KEYS = { Home: "start", ArrowLeft: "back", ArrowRight: "forward", End: "end" };

// The arrow keys work while the game is in sight; Home and End, which also scroll, need the focus.
function takesKey({ key, target, altKey, ctrlKey, metaKey, shiftKey }) {
  if (!game || !KEYS[key] || target === element("deal")) return false;
  if (altKey || ctrlKey || metaKey || shiftKey) return false;
  const { top, bottom } = element("game").getBoundingClientRect();
  return element("viewer").contains(target) || (key.startsWith("Arrow") && bottom > 0 && top < innerHeight);
}

for (const [id, step] of Object.entries(STEPS)) element(id).addEventListener("click", step);
document.addEventListener("keydown", (event) => {
  if (!takesKey(event)) return;
  event.preventDefault();
  STEPS[KEYS[event.key]]();
});
slider.addEventListener("input", () => goTo(slider.valueAsNumber));
element("run").addEventListener("click", () => {
  if (timer === null && nextTrick() > lastTrick()) showTrick(0);
  setRunning(timer === null);
  rememberTrick();
});
element("chart").addEventListener("click", (event) => {
  const box = element("chart").getBoundingClientRect();
  goTo(Math.round(((event.clientX - box.left) / box.width) * lastTrick()));
});
