// The stars, held as columns and known by their row number. No object is made for a star that is off screen.
"use strict";

class Stars {
  #orders = new Map();
  #searchText;

  constructor(columns, verdicts) {
    this.columns = columns;
    this.verdicts = verdicts;
    this.count = columns.star_id.length;
  }

  star(row) {
    const star = { row, verdict: this.verdictWord(row) };
    for (const name in this.columns) star[name] = this.columns[name][row];
    return star;
  }

  // Under which name the star's verdict is stored.
  key(row) {
    return this.columns.star_id[row] + this.columns.fingerprint[row];
  }

  verdict(row) {
    return this.verdicts.get(this.key(row));
  }

  // A row of a labels file, with the catalogue values that the model was given.
  labelsRow(row, label) {
    const { star_id, teff, mag, class_name, ...others } = this.star(row);
    const inputs = Object.entries(others).filter(([name]) => name.startsWith("input_"));
    const named = Object.fromEntries(inputs.map(([name, value]) => [name.replace("input_", ""), value]));
    return { star_id, label, teff, mag, predicted: class_name, ...named };
  }

  // Whether another star, with other data, has the same id.
  hasNamesake(row) {
    const { star_id, fingerprint } = this.columns;
    return Boolean(fingerprint[row]) && star_id.some((id, other) => id === star_id[row] && fingerprint[other] !== fingerprint[row]);
  }

  verdictWord(row) {
    const verdict = this.verdict(row);
    if (!verdict) return "none";
    if (!verdict.label) return "skipped";
    return verdict.label === this.columns.class_name[row] ? "accepted" : "changed";
  }

  // The rows that pass the filters, in the order asked for.
  query(filters, sortField, descending) {
    const tests = this.#tests(filters);
    return this.#order(sortField, descending).filter((row) => tests.every((passes) => passes(row)));
  }

  #tests({ search, class: className, min, max, flag, oscillations, verdict, plots }) {
    const { class_name, probability, flags } = this.columns;
    const wanted = search ? simplify(search) : "";
    const texts = wanted ? this.#texts() : [];
    const [lowest, highest] = [Number(min || 0), Number(max || 1)];
    return [
      wanted && ((row) => texts[row].includes(wanted)),
      className && ((row) => (class_name[row] || ":failed") === className),
      (min || max) && ((row) => probability[row] !== null && probability[row] >= lowest && probability[row] <= highest),
      flag && ((row) => `;${flags[row] || ":none"};`.includes(`;${flag};`)),
      oscillations && ((row) => this.columns.oscillations[row] === oscillations),
      plots && ((row) => this.columns.plot[row]),
      verdict && ((row) => this.verdictWord(row) === verdict),
    ].filter(Boolean);
  }

  #texts() {
    const { star_id, files, message } = this.columns;
    return (this.#searchText ??= star_id.map((id, row) => simplify(`${id}|${files[row]}|${message[row]}`)));
  }

  #order(field, descending) {
    const rows = () => Uint32Array.from({ length: this.count }, (_, row) => row);
    const name = `${field} ${descending}`;
    if (field === "verdict") {
      const words = Array.from(rows(), (row) => this.verdictWord(row).replace("none", ""));
      return sorted(rows(), words, descending); // never kept, since verdicts change
    }
    if (!this.#orders.has(name)) this.#orders.set(name, sorted(rows(), this.columns[field], descending));
    return this.#orders.get(name);
  }
}

// So that "tic123" finds "TIC 123".
function simplify(text) {
  return text.toLowerCase().replaceAll(" ", "");
}

// Empty values come last either way, and numbers within text count as numbers: KIC 99 precedes KIC 100.
function sorted(rows, values, descending) {
  const keys = values.map((value) =>
    typeof value === "string" ? value.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, "0")) || null : value,
  );
  const sign = descending ? -1 : 1;
  return rows.sort((first, second) => {
    const [a, b] = [keys[first], keys[second]];
    if (a === b) return first - second;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a < b ? -sign : sign;
  });
}
