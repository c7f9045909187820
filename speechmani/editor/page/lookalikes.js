// The IPA symbols that a key of an ordinary keyboard stands for.

/** @type {Record<string, string>} */
const LOOKALIKES = {
  a: "ɑæɐɒʌ",
  b: "ɓβʙ",
  c: "çɕɔ",
  d: "ðɖɗ",
  e: "əɛɘɜɚɝε",
  f: "ɸ",
  g: "ɡɣɠɢ",
  h: "ʰɦħɥʜ",
  i: "ɪɨ",
  j: "ʲʝɟʄ",
  l: "ɫɬɮɭʎʟ",
  m: "ɱɯɰ",
  n: "ŋɲɳɴⁿ",
  o: "ɔøœɵɤɒω",
  r: "ɹɾʁʀɻɽɺ",
  s: "ʃʂɕ",
  t: "θʈ",
  u: "ʊʉɯ",
  v: "ʌʋⱱ",
  w: "ʷʍɰ",
  x: "χ",
  y: "ʏʎɥ",
  z: "ʒʐʑ",
  "?": "ʔʕˤˀ",
  ":": "ːˑ",
  "'": "ʼ\u0301\u0300\u0302\u030c\u0304",
  "~": "\u0303\u0330\u0324",
  _: "\u032a\u0325\u0329\u032f\u0361",
  "!": "ǃǀǁǂʘ",
  "@": "ə",
};

/**
 * Whether `typed` could be the start of `label`, with plain letters for IPA and no diacritics.
 * @param {string} label
 * @param {string} typed
 */
export function couldMean(label, typed) {
  const keys = [...typed.normalize("NFD").toLowerCase()];
  for (const symbol of label.normalize("NFD").toLowerCase()) {
    if (!keys.length) break;
    if (symbol === keys[0] || LOOKALIKES[keys[0]]?.includes(symbol)) keys.shift();
    else if (!/\p{Mark}/u.test(symbol)) return false;
  }
  return !keys.length;
}

/**
 * What was typed, with each IPA symbol in turn for its last key: "th" gives "tʰ" and others.
 * @param {string} typed
 */
export function variants(typed) {
  const symbols = LOOKALIKES[typed.slice(-1).toLowerCase()] ?? "";
  return [...symbols].map((symbol) => (typed.slice(0, -1) + symbol).normalize());
}
