// Ranks entries by how well they answer a query, with BM25: a rare word counts more, and so does a short field.
// An entry has lists of text under the names of FIELDS, and may have an `id`, `symbols`, `equations` and a `weight`.
"use strict";

(() => {
  const { wordsOf, folded, isEmptyWord, stem, symbolKey, letterOf } = formulasheetSite;
  const FIELDS = { title: 3, keywords: 2.5, captions: 1.2, meanings: 1, notes: 1, module: 0.6 };
  const NAMING_FIELDS = ["title", "keywords"]; // Only there is one letter a word, as in "Q factor".
  const SATURATION = 1.5;
  const LENGTH_MATTERS = 0.6;
  // What a match counts for. A word that stands once in notes of the usual length counts 1.
  const COUNTS = { symbol: 3, letter: 1, otherCase: 0.4, id: 10 };
  const SHARES = { pair: 0.5, guess: 0.6 };
  const SHORTEST_MISSPELT = 6;

  const isOneLetter = (word) => /^\p{sc=Latin}$/u.test(word);
  /** The sides of an equation, each as its characters in sorted order, so that V = IR finds V = R i. */
  const sidesOf = (equation) =>
    symbolKey(equation)
      .toLowerCase()
      .replace(/[\s*·^()\\]/g, "")
      .replaceAll("−", "-")
      .replaceAll("√", "sqrt")
      .split(/~=|[=≈]/)
      .map((side) => [...side].sort().join(""));

  /** Two neighbours are joined, so that a phrase counts for more and "timestep" finds "time step". */
  const pairsOf = (words) => words.slice(1).map((word, index) => stem(words[index] + word));

  function differByOneSlip(one, other) {
    let same = 0;
    while (same < one.length && one[same] === other[same]) same += 1;
    const [a, b] = [one.slice(same), other.slice(same)];
    const swapped = a.slice(1, 2) + a.slice(0, 1) + a.slice(2);
    return same > 0 && (a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1) || swapped === b);
  }

  /** Under each key, how much each entry counts. */
  class Counts extends Map {
    of(key) {
      return this.get(key) ?? this.set(key, new Map()).get(key);
    }

    add(key, entry, count) {
      this.of(key).set(entry, (this.of(key).get(entry) ?? 0) + count);
    }

    raise(key, entry, count) {
      this.of(key).set(entry, Math.max(this.of(key).get(entry) ?? 0, count));
    }
  }

  formulasheetSite.Ranking = class {
    #entries;
    #words = new Counts();
    #symbols = new Counts();
    #symbolsInAnyCase = new Counts();
    #vocabulary = new Set();

    constructor(entries) {
      this.#entries = entries;
      for (const field of Object.keys(FIELDS)) this.#readField(field);
      for (const entry of entries) {
        for (const sign of entry.symbols ?? []) {
          this.#symbols.raise(symbolKey(sign), entry, COUNTS.symbol);
          this.#symbols.raise(letterOf(sign), entry, COUNTS.letter);
          this.#symbolsInAnyCase.raise(symbolKey(sign).toLowerCase(), entry, COUNTS.otherCase);
        }
      }
    }

    /**
     * `found` has each entry that matches any term, the best first, with its `score` and the terms that it `lacks`.
     * `unknown` has the terms that no entry matches, and `stems` those of the words to highlight.
     */
    rank(query) {
      const terms = this.#terms(query);
      const scores = new Map();
      const credit = (counts, share) => {
        const rarity = Math.log(1 + (this.#entries.length - counts.size + 0.5) / (counts.size + 0.5));
        for (const [entry, count] of counts) {
          const score = (share * rarity * count * (SATURATION + 1)) / (count + SATURATION);
          scores.set(entry, (scores.get(entry) ?? 0) + score * (entry.weight ?? 1));
        }
      };
      for (const { counts, share } of terms) credit(counts, share);
      for (const pair of pairsOf(terms.map(({ typed }) => folded(typed)))) {
        credit(this.#words.get(pair) ?? new Map(), SHARES.pair);
      }
      const lacks = (entry) => terms.filter(({ counts }) => !counts.has(entry)).map(({ typed }) => typed);
      const found = this.#entries
        .filter((entry) => scores.has(entry))
        .map((entry) => ({ entry, score: scores.get(entry), lacks: lacks(entry) }))
        .sort((one, other) => other.score - one.score);
      const unknown = terms.filter(({ counts }) => !counts.size).map(({ typed }) => typed);
      return { found, unknown, stems: new Set(terms.flatMap(({ stems }) => stems)) };
    }

    #readField(field) {
      const isWord = (word) => (isOneLetter(word) ? NAMING_FIELDS.includes(field) && word !== "a" : !isEmptyWord(word));
      const phrasesOf = (entry) =>
        (entry[field] ?? []).map((text) =>
          wordsOf(text)
            .map(([word]) => word)
            .filter(isWord)
            .map(folded),
        );
      const read = this.#entries
        .map((entry) => [entry, phrasesOf(entry)])
        .filter(([, phrases]) => phrases.flat().length);
      const usualLength = read.reduce((sum, [, phrases]) => sum + phrases.flat().length, 0) / read.length;
      for (const [entry, phrases] of read) {
        const count = FIELDS[field] / (1 + LENGTH_MATTERS * (phrases.flat().length / usualLength - 1));
        for (const words of phrases) {
          for (const word of words) this.#vocabulary.add(word);
          for (const key of [...words.map(stem), ...pairsOf(words)]) this.#words.add(key, entry, count);
        }
      }
    }

    /** Each term has what was `typed`, how much each entry `counts`, its `share` and its `stems`. */
    #terms(query) {
      const plain = query.replace(/[{}$]/g, "").replace(/['’](s|t|m|ve|re|ll|d)\b/g, "");
      const equation = this.#asEquation(plain);
      if (equation.counts.size) return [equation];
      const ids = [];
      const rest = plain.replace(/\S+/g, (chunk) => {
        const id = this.#asId(chunk.replace(/^[("“]+|[,;:?!)"”]+$/g, ""));
        if (id.counts.size) ids.push(id);
        return id.counts.size && /\d/.test(chunk) ? "" : chunk;
      });
      const words = wordsOf(rest).map(([word]) => word);
      const isSentence = words.some((word) => !isOneLetter(word));
      const isMeant = (word) => !isEmptyWord(word) || (isOneLetter(word) && !(isSentence && /[aAiI]/.test(word)));
      const meant = words.length === 1 && !ids.length ? words : words.filter(isMeant);
      const isBeingTyped = (word) => query.endsWith(word);
      const terms = [...new Set(meant)].map((word) => this.#asWord(word, isSentence, isBeingTyped(word)));
      const isJustBegun = ({ typed, counts }) => isSentence && isOneLetter(typed) && !counts.size;
      return [...ids, ...terms.filter((term) => !isJustBegun(term))];
    }

    #asEquation(typed) {
      const sides = sidesOf(typed);
      const holds = ({ equations = [] }) =>
        equations.map(sidesOf).some((own) => sides.every((side) => own.includes(side)));
      return this.#termFor(typed, sides.length > 1 ? this.#entries.filter(holds) : []);
    }

    /** A whole ID, or else the start of some: "F6" is every ID that goes on with a dot, but not "F60". */
    #asId(typed) {
      const wanted = typed.toLowerCase();
      const having = (test) => this.#entries.filter(({ id }) => id && test(id.toLowerCase()));
      const whole = having((id) => id === wanted.replace(/\.$/, ""));
      const starts = (id) => id.startsWith(wanted) && /[._-]/.test(id.slice(0, wanted.length + 1));
      return this.#termFor(typed, whole.length || !/\d/.test(wanted) ? whole : having(starts));
    }

    #termFor(typed, entries) {
      return { typed, counts: new Map(entries.map((entry) => [entry, COUNTS.id])), share: 1, stems: [] };
    }

    #asWord(typed, isInSentence, isBeingTyped) {
      const word = folded(typed);
      const key = symbolKey(typed);
      const asSymbol = this.#symbols.get(key) ?? this.#symbolsInAnyCase.get(key.toLowerCase());
      const isLetter = /^[\p{sc=Latin}\p{sc=Greek}]\p{M}*$/u.test(typed);
      const isOnlySymbol = isOneLetter(typed) ? !isInSentence : isLetter && asSymbol && key !== word; // Ω is not ω.
      const isKnown = isLetter || asSymbol || this.#words.has(stem(word));
      const words = isKnown ? [word] : this.#guesses(word, isBeingTyped);
      const stems = [...new Set(words.map(stem))];
      const counts = new Map(asSymbol);
      for (const [entry, count] of isOnlySymbol ? [] : stems.flatMap((each) => [...(this.#words.get(each) ?? [])])) {
        counts.set(entry, (counts.get(entry) ?? 0) + count);
      }
      return { typed, counts, share: isKnown ? 1 : SHARES.guess, stems };
    }

    /** For a word that is nowhere: those that it starts if it is still being typed, or else those that it misspells. */
    #guesses(word, isBeingTyped) {
      const known = [...this.#vocabulary];
      const started = isBeingTyped ? known.filter((each) => each.startsWith(word)) : [];
      if (started.length || word.length < SHORTEST_MISSPELT) return started;
      return known.filter((each) => differByOneSlip(word, each));
    }
  };
})();
