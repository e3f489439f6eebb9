// Reads the common spellings of a deal. What could be read in two ways is refused, never guessed.

const MAX_CARDS = 1000;
const MAX_CHARACTERS = 20000;
const NAMED_DECK_SIZES = [52, 40];
const HOW = "Write two hands with - J Q K A and a / between them.";

const TITLE = /^\s*(?:STARTING HANDS|DEAL)\s*:/;
const FIGURES = /\b\d{1,9} (?:CARDS|TURNS|TRICKS)\b/g;
const LABELLED = /^[\s{"']*(?:PLAYER ?|HAND ?|P)?[1A]["']?:(.*?)[\s,;/|"']+(?:PLAYER ?|HAND ?|P)?[2B]["']?:(.*)$/s;
const STRONG_SEPARATORS = [/\//, /\|/, /[\])][\s,]*[[(]/];
const WEAK_SEPARATORS = [/;/, /,/, /\s+/];
const WORDS = /[^\s,;:"'()[\]{}]+/g;
const SUITED = /^(10|[2-9TJQKA])[SHDC♠♥♦♣]$/;
const PLAIN_SYMBOLS = "-0._*XC";

class NotADeal extends Error {}

const wordsOf = (text) => text.match(WORDS) ?? [];

// The words of each hand: two lists, or one for a deck that nothing divides.
function splitHands(text) {
  const labelled = text.match(LABELLED) ?? text.match(/^\s*([0-4]*0[0-4]*)-([0-4]+)\s*$/);
  if (labelled) return labelled.slice(1).map(wordsOf);
  if (/:.*[^\s,]/s.test(text)) throw new NotADeal(`Label the hands 1: and 2:, in that order, or not at all. ${HOW}`);
  const strong = STRONG_SEPARATORS.find((separator) => separator.test(text));
  if (strong) return text.split(strong).map(wordsOf);
  const ways = WEAK_SEPARATORS.map((separator) => text.split(separator).map(wordsOf).filter((words) => words.length));
  return ways.find((hands) => hands.length === 2) ?? [wordsOf(text)];
}

// The cards of each hand, in - J Q K A. One alphabet must serve them all.
function spell(hands) {
  const words = hands.flat();
  const all = words.join("");
  const isSuited = words.every((word) => SUITED.test(word)) && /[^JQKAC]/.test(all);
  const hasLetters = /[JQKAT]/.test(all) || isSuited;
  if (!hasLetters && (/^[234]+$/.test(all) || (words.length > 2 && words.some((word) => /^1[0-4]$/.test(word))))) {
    throw new NotADeal(`The numbers could be penalty values or ranks. ${HOW}`);
  }
  const plainSymbols = new Set();
  const cardOf = (symbol) => {
    const court = (hasLetters ? "JQKA" : "1234").indexOf(symbol);
    if (court >= 0) return "JQKA"[court];
    const isRank = hasLetters && /^(?:10|[2-9T])$/.test(symbol);
    if (!isRank && !PLAIN_SYMBOLS.includes(symbol)) throw new NotADeal(`“${symbol}” is not a card. ${HOW}`);
    if (plainSymbols.add(isRank ? "rank" : symbol).size > 1) throw new NotADeal(`“${symbol}” is a second way to write a plain card: use one.`);
    return "-";
  };
  const symbolsOf = (word) => (isSuited ? [word.match(SUITED)[1]] : word.match(hasLetters ? /10|./gu : /./gu));
  return hands.map((hand) => hand.flatMap(symbolsOf).map(cardOf).join(""));
}

// The two hands. Cards without a separator are halved if they are as many as a known deck's.
function readDeal(written, deckSize) {
  const tooMany = new NotADeal(`A deal has ${MAX_CARDS} cards at most.`);
  if (written.length > MAX_CHARACTERS) throw tooMany;
  if (/[\u2013-\u2015]/.test(written)) throw new NotADeal("An editor may have joined pairs of dashes into long ones: write each plain card as -.");
  const text = written.normalize("NFKC").toUpperCase().replace(/[\u2010-\u2012\u2212]/g, "-");
  const parts = splitHands(text.replace(TITLE, "").replace(FIGURES, ""));
  if (!parts.flat().length) throw new NotADeal(HOW);
  if (parts.length > 2) throw new NotADeal(`That is ${parts.length} hands. ${HOW}`);
  const hands = spell(parts);
  const size = hands.join("").length;
  if (size > MAX_CARDS) throw tooMany;
  if (hands.includes("")) throw new NotADeal(`Hand ${hands.indexOf("") + 1} is empty.`);
  if (hands.length === 2) return hands;
  if (size % 2 || ![deckSize, ...NAMED_DECK_SIZES].includes(size)) {
    throw new NotADeal(`${count(size, "card")} and no separator: cannot tell where hand 1 ends. ${HOW}`);
  }
  return [hands[0].slice(0, size / 2), hands[0].slice(size / 2)];
}
