// Cuts text into words and symbols, and gives each the key under which its other spellings meet.
"use strict";

window.formulasheetSite = {};

(() => {
  const GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma " +
    "tau upsilon phi chi psi omega"
  ).split(" ");
  const EMPTY_WORDS = new Set(
    `a about after all also am an and any are as at be been before being but by can could did do does doing don doesn
    each even find for formula from get gets getting give given had has have how i if in into is isn it its just know
    many me much my need no not of on one only or our out s should so some t than that the their them then there these
    they this those to too use using very want was way we were what when where which while who why will with won would
    you your`.split(/\s+/),
  );
  // Each replacement acts on the result of the one before: "centres" and "centering" both end as "center".
  const ENDINGS = [
    [/ies$|ied$/, "y"],
    [/(?<=...)(?<![siu])s$/, ""],
    [/(?<=....)ly$/, ""],
    [/(?<=[aeiouy].*[^e])(?<=...)(ing|ed)$/, ""],
    [/(?<=...)[iy][sz](e|ation)?$/, "iz"],
    [/(?<=...)(ation|at[eo]r?|at|ion|ness|ment)$/, ""],
    [/(?<=[tb])re?$/, "er"],
    [/(?<=...)our$/, "or"],
    [/(?<=...)e$/, ""],
    [/(?<=..)([^\daeiou])\1$/, "$1"],
  ];
  // Chinese and Japanese have no spaces, so each of their characters is a word. A power is no part of a word.
  const WHOLE = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;
  const PART = String.raw`(?![${WHOLE}²³¹⁰⁴-⁹])[\p{L}\p{N}\p{M}]`;
  const WORD = new RegExp(String.raw`[${WHOLE}]|(?:${PART}|(?<=\d)\.(?=\d)|(?<=${PART})_(?=${PART}))+`, "gu");

  function greekName(letter) {
    const name = GREEK[letter.toLowerCase().charCodeAt(0) - "α".charCodeAt(0)];
    return letter === letter.toLowerCase() ? name : name[0].toUpperCase() + name.slice(1);
  }

  function remembered(convert) {
    const known = new Map();
    return (text) => known.get(text) ?? known.set(text, convert(text)).get(text);
  }

  const spelledOut = (text) =>
    text
      .normalize("NFKD")
      .replace(/[α-ωΑ-Ω]/g, greekName)
      .replace(/^var(?=phi|eps|theta)/, "");
  const unaccented = (text) => text.replace(/\p{M}/gu, "");
  const folded = remembered((word) => unaccented(spelledOut(word)).toLowerCase().replaceAll("ß", "ss"));

  Object.assign(formulasheetSite, {
    /** The matches of the words in a text. */
    wordsOf: (text) => [...text.matchAll(WORD)],
    folded,
    isEmptyWord: (word) => EMPTY_WORDS.has(word.toLowerCase()),
    /** Of a folded word. */
    stem: remembered((word) => ENDINGS.reduce((rest, [ending, instead]) => rest.replace(ending, instead), word)),
    /** The same for ω_0, ω₀, omega_0 and omega0, but not for Ω_0. */
    symbolKey: (sign) => spelledOut(sign).replaceAll("_", ""),
    /** The letter of a symbol, without its accents and what is written on or after it. */
    letterOf: (sign) => unaccented(spelledOut(sign)).match(/^\p{L}*/u)[0],
  });
})();
