// Verdicts, kept in the browser's storage: one entry a star, so that two tabs never overwrite each other.
"use strict";

class Verdicts {
  #byStar = new Map();
  #prefix;
  #onUnsaved;

  constructor(reportId, { onChangeElsewhere, onUnsaved }) {
    this.#prefix = `fliperclass/1/${reportId}/`; // 1 is the version of the entries' format
    this.#onUnsaved = onUnsaved;
    this.#withStorage((storage) => Object.entries(storage).forEach(([name, text]) => this.#take(name, text)));
    addEventListener("storage", ({ key, newValue }) => {
      if (key && this.#take(key, newValue)) onChangeElsewhere();
    });
  }

  // A verdict is a row of the labels file. A skipped star's label is empty.
  get(starKey) {
    return this.#byStar.get(starKey);
  }

  entries() {
    return [...this.#byStar];
  }

  set(starKey, verdict) {
    this.#byStar.set(starKey, verdict);
    this.#withStorage((storage) => storage.setItem(this.#prefix + starKey, JSON.stringify(verdict)));
  }

  clear(starKey) {
    this.#byStar.delete(starKey);
    this.#withStorage((storage) => storage.removeItem(this.#prefix + starKey));
  }

  #take(name, text) {
    if (!name.startsWith(this.#prefix)) return false;
    const starKey = name.slice(this.#prefix.length);
    if (text === null) this.#byStar.delete(starKey);
    else this.#byStar.set(starKey, JSON.parse(text));
    return true;
  }

  #withStorage(action) {
    try {
      action(localStorage);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      this.#onUnsaved(); // storage is full or switched off
    }
  }
}

function downloadLabels(verdicts, fileName) {
  const columns = [...new Set(verdicts.flatMap(Object.keys))];
  const lines = [columns.map(csvCell), ...verdicts.map((verdict) => columns.map((name) => csvCell(verdict[name])))];
  const file = new Blob([lines.join("\n"), "\n"], { type: "text/csv" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Text that a spreadsheet would run as a formula gets an apostrophe, as in result tables; reading takes it off again.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^[=+\-@#' \t\r\n]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
