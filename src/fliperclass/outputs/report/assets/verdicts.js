// Verdicts, kept in the browser's storage: one entry per star, so that two tabs never overwrite each other.
"use strict";

// What this report keeps in the browser. `failed` is set if the storage is full or switched off.
const storage = {
  prefix: `fliperclass/1/${REPORT.id}`, // 1 is the version of the entries' format
  failed: false,
  attempt(action) {
    try {
      return action(localStorage);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      this.failed = true;
    }
  },
  get(name) {
    return this.attempt((store) => JSON.parse(store.getItem(this.prefix + name)));
  },
  set(name, value) {
    const key = this.prefix + name;
    this.attempt((store) => (value === undefined ? store.removeItem(key) : store.setItem(key, JSON.stringify(value))));
  },
};

// A verdict is a row of the labels file, with an empty label for a skipped star. `source` names the file that it was
// loaded from, and `rivals` holds the other labels that the star was given, each with its source.
class Verdicts {
  #byStar = new Map();
  #history = [];

  constructor(onChange) {
    this.onChange = onChange;
    storage.attempt((store) => Object.entries(store).forEach(([name, text]) => this.#take(name, text)));
    addEventListener("storage", ({ key, newValue }) => key && this.#take(key, newValue) && onChange());
  }

  get(starKey) {
    return this.#byStar.get(starKey);
  }

  entries() {
    return [...this.#byStar];
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  // One step that can be undone. `changes` holds pairs of a star's key and its verdict, or undefined to clear it.
  change(changes) {
    this.#history.push(changes.map(([key]) => [key, this.get(key)]));
    this.#write(changes);
  }

  // Returns the keys of the stars whose verdicts were put back.
  undo() {
    const earlier = this.#history.pop() ?? [];
    this.#write(earlier);
    return earlier.map(([key]) => key);
  }

  // Add other people's verdicts. A label outweighs a skip, and different labels are all kept.
  merge(incoming) {
    const merged = new Map();
    for (const [key, theirs] of incoming) {
      const ours = merged.get(key) ?? this.get(key);
      if (!ours?.label) merged.set(key, theirs);
      else if (theirs.label && !opinions(ours).some(({ label }) => label === theirs.label)) {
        merged.set(key, { ...ours, rivals: [...(ours.rivals ?? []), { label: theirs.label, source: theirs.source }] });
      }
    }
    this.change([...merged]);
  }

  #write(changes) {
    for (const [key, verdict] of changes) {
      if (verdict) this.#byStar.set(key, verdict);
      else this.#byStar.delete(key);
      storage.set(`/${key}`, verdict);
    }
    this.onChange();
  }

  #take(name, text) {
    if (!name.startsWith(`${storage.prefix}/`)) return false;
    const starKey = name.slice(storage.prefix.length + 1);
    if (text === null) this.#byStar.delete(starKey);
    else this.#byStar.set(starKey, JSON.parse(text));
    return true;
  }
}

function opinions(verdict) {
  return [verdict, ...(verdict.rivals ?? [])];
}

function verdictWord(verdict, predicted) {
  if (!verdict) return "none";
  if (!verdict.label) return "skipped";
  if (verdict.rivals) return "disputed";
  return verdict.label === predicted ? "accepted" : "changed";
}
