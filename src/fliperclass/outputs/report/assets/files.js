// The files that the page reads and writes: labels, and the filtered result table.
"use strict";

// As in result tables, text that a spreadsheet would run as a formula gets an apostrophe, which reading takes off.
const RISKY_START = /^[=+\-@#' \t\r\n]/;
const unescaped = (text) => (text[0] === "'" && RISKY_START.test(text.slice(1)) ? text.slice(1) : text);

function downloadTable(fields, data, fileName) {
  const text = Papa.unparse({ fields, data }, { escapeFormulae: RISKY_START, newline: "\n" });
  const href = URL.createObjectURL(new Blob([text, "\n"], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadStars(stars, rows) {
  const columns = [...stars.columns.keys()].map((name) => stars.column(name));
  downloadTable(
    [...stars.columns.keys()],
    Array.from(rows, (row) => columns.map((values) => values[row])),
    "selection.csv",
  );
}

// A disputed star gets one row per label, which `train` and `evaluate` take as no label at all.
function downloadLabels(stars, entries, fileName) {
  const records = entries.flatMap(([key, verdict]) => {
    const row = stars.rowOf(key);
    const { rivals, source, ...record } = row === undefined ? verdict : stars.labelsRow(row);
    const word = verdictWord(verdict, record.predicted);
    return opinions(verdict).map(({ label }) => ({
      ...record,
      label,
      verdict: word,
      key: key === record.star_id ? "" : key,
    }));
  });
  records.sort((a, b) => a.star_id.localeCompare(b.star_id, "en", { numeric: true }));
  downloadTable([...new Set(records.flatMap(Object.keys))], records, fileName);
}

// The rows of a labels file, as objects of text. Rejects a file that is something else.
async function readLabels(file) {
  const options = { header: true, skipEmptyLines: "greedy", comments: "#", transform: unescaped };
  const transformHeader = (name) => name.trim().toLowerCase();
  const { data, meta } = await new Promise((complete, error) =>
    Papa.parse(file, { ...options, transformHeader, complete, error }),
  );
  const missing = ["star_id", "label"].find((name) => !meta.fields.includes(name));
  if (missing) throw new Error(`it has no column named ${missing}`);
  return data.filter((record) => record.star_id);
}

// Merge the rows of a labels file into the verdicts, and say what became of them.
function loadLabels(stars, records, source) {
  const incoming = records.flatMap(({ star_id, label, teff, mag, predicted, key }) => {
    const keys = key?.startsWith(star_id) ? [key] : stars.keysOf(star_id);
    const values = { teff: Number(teff) || null, mag: Number(mag) || null, predicted }; // for stars that the table lacks
    return keys.map((starKey) => [starKey, { star_id, label: className(label?.trim() ?? ""), ...values, source }]);
  });
  stars.verdicts.merge(incoming);
  const keys = [...new Set(incoming.map(([key]) => key))];
  const absent = keys.filter((key) => stars.rowOf(key) === undefined).length;
  const others = absent ? `, ${formats.count(absent)} of them not in this table` : "";
  return `${source}: verdicts on ${formats.stars(keys.length)} were loaded${others}.`;
}

// Our own classes may be spelled freely, as in "Solar-like" or "δ Scuti".
function className(label) {
  const plain = (text) => text.toLowerCase().replace(/[\s_-]+/g, "");
  const same = ([name, { title }]) => [name, title].some((text) => plain(text) === plain(label));
  return Object.hasOwn(REPORT.classes, label) ? label : (Object.entries(REPORT.classes).find(same)?.[0] ?? label);
}
