// Numbers as people type them and as the page shows them.
"use strict";

Object.assign(formulasheetMath, (() => {
  const NOISE = 1e-14;
  const DIGITS = String.raw`[\d.,]+(?:[eE][-+]?\d+)?`;
  const CARTESIAN = new RegExp(
    String.raw`^(?:(?<real>[-+]?\s*${DIGITS})\s*(?=[-+]))?(?<sign>[-+]?)\s*(?:(?<before>${DIGITS})\s*\*?\s*[ij]|[ij]\s*\*?\s*(?<after>${DIGITS})|[ij])$`,
  );
  const POLAR = /^(?<size>[^∠]+)∠(?<angle>[^∠]+?)(?<unit>°|deg|rad)$/;

  // The grammar of a number is that of quantities/reading.py.
  const THOUSANDS = String.raw`\d{1,3}(?:[ '’]\d{3})+`;
  const THOUSANDTHS = String.raw`[.,](?:\d{3} )+\d{1,4}`;
  const NUMBER = new RegExp(
    String.raw`^(?<sign>[-+]?)\s*(?<typed>(?:${THOUSANDS}|\d*)${THOUSANDTHS}|${THOUSANDS}(?:[.,]\d+)?|[.,]?\d[\d.,]*)` +
      String.raw`(?:[eE](?<exponent>[-+]?\d+)|\s*[*xX·⋅∙•×∗]\s*10\s*(?:\^|\*\*)\s*\(?(?<power>[-+]?\d+)\)?)?$`,
  );

  // The digits with no thousands marks, and a point for the decimal mark. Marks that make no sense are left in.
  function withAPoint(digits) {
    if (/^[1-9]\d{0,2}(,\d{3})+(,\d{3}|\.\d+)$/.test(digits)) return digits.replaceAll(",", "");
    if (/^[1-9]\d{0,2}(\.\d{3})+(\.\d{3}|,\d+)$/.test(digits)) return digits.replaceAll(".", "").replace(",", ".");
    return digits.replace(",", ".");
  }

  // A number as people type it; or a message that says what is wrong with it.
  function readNumber(raw) {
    const text = raw
      .replace(/[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/, (raised) => `^${raised.normalize("NFKC")} `)
      .replace(/[−–—‐‑]/g, "-")
      .replace(/[\u00a0\u2009\u202f\u2007]/g, " ")
      .replace(/[\u200b\ufeff]/g, "")
      .trim();
    if (!text) return "Enter a number.";
    const { sign, typed = "?", exponent, power = exponent } = NUMBER.exec(text)?.groups ?? {};
    if (power === undefined && /^[1-9]\d{0,2},\d{3}$/.test(typed)) {
      return `Write ${text.replace(",", "")} or ${text.replace(",", ".")}: the comma is ambiguous.`;
    }
    if (/^[^.,]*\.\d{3} 1$/.test(text)) return "Leave out the space: the last 1 may be a digit or the unit.";
    const digits = withAPoint(typed.replace(/[ '’]/g, ""));
    if (!/^(\d+\.?\d*|\.\d+)$/.test(digits)) return "Enter a number, such as 1.5 or 2e-3.";
    if (Math.abs(power) > 400) return "Use a smaller exponent.";
    const number = Number(`${sign}${digits}e${power ?? 0}`);
    return Number.isFinite(number) ? number : "This number is too large.";
  }

  // As quantities/complex_reading.py reads it: 3+4j, (3 - j4), 4i or 230 ∠ 30 deg. Or a message that says what is wrong.
  function readComplex(typed) {
    const text = typed.trim().replace(/[−–—‐‑]/g, "-").replace(/^\((.*)\)$/, "$1").trim();
    const polar = POLAR.exec(text)?.groups;
    const { real = "0", sign, before, after } = CARTESIAN.exec(text)?.groups ?? {};
    let texts = [text, "0"];
    if (polar) texts = [polar.size, polar.angle];
    else if (sign !== undefined) texts = [real.replace(/\s/g, ""), sign + (before ?? after ?? "1")];
    else if (/[^\d\s.,'’+-]/.test(text) && typeof readNumber(text) === "string") return "Enter a number such as 3+4j or 5 ∠ 30 deg.";
    const [first, second] = texts.map(readNumber);
    if (typeof first === "string" || typeof second === "string") return typeof first === "string" ? first : second;
    if (!polar) return { re: first, im: second };
    const angle = polar.unit === "rad" ? second : (second * Math.PI) / 180;
    return { re: first * Math.cos(angle), im: first * Math.sin(angle) };
  }

  function significant(x, digits) {
    const rounded = Number(x.toPrecision(digits));
    const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 10 ** Math.max(digits, 6));
    return plain ? String(rounded) : rounded.toExponential().replace("e+", "e");
  }

  const HALF_TO_EVEN = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 0, roundingMode: "halfEven" });

  // x times 10^power, by changing the exponent in its text. Multiplying would add a rounding error.
  function timesPowerOfTen(x, power) {
    const [digits, exponent] = x.toExponential().split("e");
    return Number(`${digits}e${Number(exponent) + power}`);
  }

  // The uncertainty to two digits, and the value to the same place, as quantities/formatting.py writes them.
  function plusMinus(value, u) {
    if (!(u > 0)) return significant(value, 10);
    const exponentOf = (x, digits) => Number(x.toExponential(digits).split("e")[1]);
    // `place` and `first` are the powers of ten of the last and the first digit shown. A float has at most 17.
    const place = exponentOf(u, 1) - 1;
    const first = Math.abs(value) > u ? Math.max(exponentOf(value), place + 1) : place + 1;
    if (first - place >= 17) return `${value} ± ${u.toExponential(1)}`;
    const exponent = first < -4 || place > 2 || (place > 0 && first > 5) ? first : 0;
    const [text, uText] = [value, u].map((x) => {
      const inLastPlaces = Number(HALF_TO_EVEN.format(timesPowerOfTen(x, -place)));
      return timesPowerOfTen(inLastPlaces, place - exponent).toFixed(Math.max(exponent - place, 0));
    });
    return exponent ? `(${text} ± ${uText})e${exponent}` : `${text} ± ${uText}`;
  }

  // The two parts of `u` are the uncertainties of the two parts. A part that is only the rounding of the other is 0.
  function complexPlusMinus(value, u) {
    const size = Math.hypot(value.re, value.im);
    const [real, imaginary] = ["re", "im"].map((part) => plusMinus(Math.abs(value[part]) < NOISE * size ? 0 : value[part], u[part]));
    const bracketed = (text) => (text.includes("±") && !text.startsWith("(") ? `(${text})` : text);
    const unsigned = imaginary.replace(/^(\(?)-/, "$1");
    return `${bracketed(real)} ${unsigned === imaginary ? "+" : "-"} ${bracketed(unsigned)}j`;
  }

  return { complexPlusMinus, plusMinus, readComplex, readNumber, significant };
})());
