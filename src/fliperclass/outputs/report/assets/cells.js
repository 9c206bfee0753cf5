// How values are written, in the table and beside it.
"use strict";

const byId = (id) => document.getElementById(id);

// The one way that text enters the page, so that it never becomes markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const formats = {
  count: (count) => count.toLocaleString("en"),
  stars: (count) => `${formats.count(count)} star${count === 1 ? "" : "s"}`,
  rounded: (value) =>
    value && Math.abs(Math.log10(Math.abs(value))) > 5 ? value.toExponential(2) : String(Number(value.toPrecision(4))),
  // An error keeps one digit, or two if the first is 1, as in the figures.
  decimals: (error) => Math.min(Math.max(0, -Math.floor(Math.log10(error / 1.95))), 12),
  // Paths are joined by ";", and a ";" within one is doubled. Only on Windows does a backslash part folders.
  fileNames: (files) =>
    (files.match(/(?:[^;]|;;)+/g) ?? [])
      .map((path) =>
        path
          .replaceAll(";;", ";")
          .split(/^(\w:)?\\/.test(path) ? "\\" : "/")
          .pop(),
      )
      .join(", "),
};

const DECIMALS = new Map(Object.entries({ probability: 2, teff: 0, mag: 1, ra: 5, dec: 5 }));
const WORDS = new Map(
  Object.entries({ rgb: "RGB", heb: "HeB", not_detected: "not detected", out_of_range: "out of range" }),
);

// A star's value in one column, as text or an element. A number has the digits that its error supports.
function shown(stars, name, row, withError = false) {
  const value = stars.value(name, row);
  if (name === "verdict") return verdictBadge(stars, row);
  if (name === "class_name" && !value) return element("span", "failed", "failed");
  if (value === null || value === "") return "";
  if (name === "class_name" || name === "second_class") return classBadge(value);
  if (name === "files") return Object.assign(element("span", "", formats.fileNames(value)), { title: value });
  if (name === "flags" || name === "sectors") return value.replaceAll(";", ", ");
  if (typeof value === "string") return name === "star_id" ? value : (WORDS.get(value) ?? value);

  const error = stars.value(`${name}_err`, row);
  const decimals =
    DECIMALS.get(name) ?? (name.startsWith("p_") ? 2 : error > 0 && error < 1e4 ? formats.decimals(error) : null);
  let text =
    decimals !== null
      ? value.toFixed(decimals)
      : Number.isInteger(value) && value < 1e15
        ? String(value)
        : formats.rounded(value);
  if (withError && error > 0 && decimals !== null) text += ` ± ${error.toFixed(decimals)}`;
  const estimated = (name === "numax" || name === "logg") && stars.value("oscillations", row) !== "detected";
  return estimated
    ? Object.assign(element("i", "estimate", `≈ ${text}`), { title: "Estimated from granulation" })
    : text;
}

function classBadge(name) {
  const look = Object.hasOwn(REPORT.classes, name) ? REPORT.classes[name] : { glyph: "", title: name };
  const mark = element("span", "mark", look.glyph);
  mark.style.color = look.colour;
  return element("span", "", mark, look.title);
}

function verdictBadge(stars, row) {
  const word = stars.verdictWord(row);
  if (word === "none") return "";
  const text = { accepted: ["✓ accepted"], changed: ["→ ", classBadge(stars.verdict(row).label)] }[word] ?? [word];
  return element("span", `verdict ${word}`, ...text);
}
