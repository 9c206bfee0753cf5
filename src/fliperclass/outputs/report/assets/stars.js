// The stars, held as columns. A row number holds for one build only, so storage and the address use a star's key.
"use strict";

class Stars {
  columns = new Map(REPORT.columns.map((column) => [column.name, column]));
  #cache = new Map();

  constructor(verdicts) {
    this.verdicts = verdicts;
    this.count = REPORT.suffixes.length;
  }

  // Most columns are never looked at, so each is parsed on first use.
  column(name) {
    const column = this.columns.get(name);
    return column && (column.values ??= JSON.parse(column.json));
  }

  value(name, row) {
    return this.column(name)?.[row] ?? null;
  }

  key(row) {
    return this.value("star_id", row) + REPORT.suffixes[row];
  }

  rowOf(key) {
    return this.#once("keys", () => new Map(REPORT.suffixes.map((_, row) => [this.key(row), row]))).get(key);
  }

  // The rows with this id, however it is spelled, or with this number in any catalogue.
  rowsOf(text) {
    const index = this.#once("ids", () => {
      const rows = new Map();
      this.column("star_id").forEach((id, row) => {
        const [plain, number] = spelling(id);
        for (const name of new Set([plain, number ?? plain])) rows.get(name)?.push(row) ?? rows.set(name, [row]);
      });
      return rows;
    });
    return index.get(spelling(text)[0]) ?? [];
  }

  // The keys that a label for this id belongs under. A name or a number that several stars share belongs to none.
  keysOf(text) {
    const rows = this.rowsOf(text);
    const ids = new Set(rows.map((row) => this.value("star_id", row)));
    const oneStar = rows.length === 1 || (ids.size === 1 && missionId([...ids][0]));
    return oneStar ? rows.map((row) => this.key(row)) : [missionId(text) ?? `${text}/?`];
  }

  // Whether another star has the same bare name.
  hasNamesake(row) {
    const id = this.value("star_id", row);
    return !missionId(id) && this.rowsOf(id).some((other) => other !== row && this.value("star_id", other) === id);
  }

  verdict(row) {
    return this.verdicts.get(this.key(row));
  }

  verdictWord(row) {
    return verdictWord(this.verdict(row), this.value("class_name", row));
  }

  // A row of a labels file, with the catalogue values that the model was given.
  labelsRow(row, label = "") {
    const [star_id, teff, mag, predicted] = ["star_id", "teff", "mag", "class_name"].map((name) =>
      this.value(name, row),
    );
    const inputs = [...this.columns.keys()].filter((name) => name.startsWith("input_"));
    const named = inputs.map((name) => [name.replace("input_", ""), this.value(name, row)]);
    return { star_id, label, teff, mag, predicted, ...Object.fromEntries(named) };
  }

  // The rows of that very id if there are any, else those whose id, files or message hold the text.
  search(text) {
    const exact = this.rowsOf(text);
    if (exact.length) return exact;
    const plain = (words) => words.toLowerCase().replace(/\s/g, "");
    const [ids, files, messages] = ["star_id", "files", "message"].map((name) => this.column(name));
    const texts = this.#once("texts", () => ids.map((id, row) => plain(`${id}|${files[row]}|${messages[row]}`)));
    const wanted = [plain(text), plain(spelling(text)[0])];
    return [...texts.keys()].filter((row) => wanted.some((words) => texts[row].includes(words)));
  }

  // The rows that pass the filters, in the order asked for.
  query(filters, sortField, descending) {
    const tests = Object.entries(filters).map(([name, value]) => this.#test(name, value));
    return this.#order(sortField, descending).filter((row) => tests.every((passes) => passes(row)));
  }

  #test(name, wanted) {
    const [, column, end] = name.match(/^(.*)\.(min|max)$/s) ?? [];
    if (column) {
      const [values, limit] = [this.column(column), Number(wanted)];
      return (row) => values[row] !== null && (end === "min" ? values[row] >= limit : values[row] <= limit);
    }
    const found = name === "search" && new Set(this.search(wanted));
    return {
      search: (row) => found.has(row),
      class: (row) => (this.value("class_name", row) || ":failed") === wanted,
      flag: (row) => `;${this.value("flags", row) || ":none"};`.includes(`;${wanted};`),
      oscillations: (row) =>
        [
          this.value("oscillations", row),
          this.value("numax_source", row),
          this.value("evolutionary_state", row),
        ].includes(wanted),
      cause: (row) => REPORT.causes[row] === wanted,
      plots: (row) => REPORT.plots[row]?.file,
      verdict: (row) => this.verdictWord(row) === wanted,
    }[name];
  }

  #order(field, descending) {
    if (field !== "verdict") return this.#once(`${field} ${descending}`, () => sorted(this.column(field), descending));
    return sorted(
      REPORT.suffixes.map((_, row) => this.verdictWord(row).replace("none", "")),
      descending,
    );
  }

  #once(name, make) {
    if (!this.#cache.has(name)) this.#cache.set(name, make());
    return this.#cache.get(name);
  }
}

const ID_PATTERNS = Object.entries(REPORT.prefixes).map(([name, prefix]) => [
  name,
  RegExp(`^(?:${prefix})[\\s_:#-]*0*(\\d+)$`, "i"),
]);

// "kplr005900909" gives "KIC 5900909", as it does in `classify`.
function missionId(text) {
  const trimmed = text.normalize("NFKC").trim();
  const [name, pattern] = ID_PATTERNS.find(([, pattern]) => pattern.test(trimmed)) ?? [];
  return name && `${name} ${trimmed.match(pattern)[1]}`;
}

// The one spelling under which an id is looked up, and a mission id's number.
function spelling(text) {
  const id = missionId(text);
  return id
    ? [id, id.slice(id.lastIndexOf(" ") + 1)]
    : [
        text
          .normalize("NFKC")
          .trim()
          .replace(/^0+(?=\d+$)/, ""),
      ];
}

// Row numbers in the order of `values`. Empty values come last either way, and KIC 99 precedes KIC 100.
function sorted(values, descending) {
  const keys = values.map((value) =>
    typeof value === "string"
      ? value.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, "0")) || null
      : value,
  );
  const sign = descending ? -1 : 1;
  return Uint32Array.from(keys.keys()).sort((first, second) => {
    const [a, b] = [keys[first], keys[second]];
    if (a === b) return first - second;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a < b ? -sign : sign;
  });
}
