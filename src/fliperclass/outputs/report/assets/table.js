// The table. Tabulator draws one page at a time, and asks `Stars` for it as it would ask a server.
"use strict";

// The one way that text enters the page, so that it never becomes markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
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
  const text = { accepted: ["✓ accepted"], skipped: ["skipped"], changed: ["→ ", classBadge(stars.verdict(row).label)] };
  return element("span", `verdict ${word}`, ...text[word]);
}

const formats = {
  words: (text) => text.replaceAll(";", ", "),
  phrase: (text) => text.replaceAll("_", " "),
  fixed: (decimals) => (value) => value.toFixed(decimals),
  rounded: (value) => (Math.abs(value) >= 1e5 ? value.toExponential(1) : String(Number(value.toPrecision(3)))),
};

class StarTable {
  static PAGE = 100;
  rows = new Uint32Array(); // those that pass the filters, in order
  #filters = {};
  #sort = { field: "probability", dir: "asc" };
  #current = null;

  constructor(stars, { onOpen, onSort }) {
    this.stars = stars;
    this.grid = new Tabulator("#table", {
      height: "100%",
      layout: "fitColumns",
      index: "row",
      columns: this.#columns(),
      placeholder: "No star passes these filters.",
      keybindings: false,
      dataLoader: false,
      pagination: true,
      paginationMode: "remote",
      paginationSize: StarTable.PAGE,
      paginationButtonCount: 3,
      sortMode: "remote",
      columnHeaderSortMulti: false,
      initialSort: [{ column: this.#sort.field, dir: this.#sort.dir }],
      ajaxURL: "stars",
      ajaxRequestFunc: async (_url, _config, { page, sort: [sort] }) => {
        if (sort && (sort.field !== this.#sort.field || sort.dir !== this.#sort.dir)) {
          this.#sort = sort;
          this.#query();
          onSort();
        }
        return this.#page(page);
      },
      rowFormatter: (row) => row.getElement().classList.toggle("current", row.getIndex() === this.#current),
    });
    this.grid.on("rowClick", (_event, row) => onOpen(row.getIndex()));
    this.ready = new Promise((resolve) => this.grid.on("dataProcessed", resolve));
  }

  filter(filters) {
    this.#filters = filters;
    this.#query();
    this.#whenReady(() => this.grid.setPage(1));
  }

  // Mark a star (or none), turning the page and scrolling if need be.
  point(row) {
    const previous = this.#current;
    this.#current = row;
    this.#whenReady(async () => {
      if (row !== this.#current) return this.#redraw(previous);
      const page = Math.floor(this.rows.indexOf(row) / StarTable.PAGE) + 1;
      if (page > 0 && page !== this.grid.getPage()) await this.grid.setPage(page);
      this.#redraw(previous, row);
      const shown = this.#shown(row);
      if (shown) await shown.scrollTo("center", false);
    });
  }

  // Show the verdicts anew. Rows stay where they are until the filters change.
  refresh() {
    this.#whenReady(() => this.grid.getRows("visible").length && this.#redrawVerdicts());
  }

  #redrawVerdicts() {
    const changed = this.grid.getRows().filter((row) => {
      const data = row.getData();
      return data.verdict !== "none" || this.stars.verdictWord(data.row) !== "none";
    });
    for (const row of changed) {
      row.getData().verdict = this.stars.verdictWord(row.getIndex());
      row.reformat();
    }
  }

  #redraw(...rows) {
    for (const row of rows) this.#shown(row)?.getElement().classList.toggle("current", row === this.#current);
  }

  #shown(row) {
    return this.grid.getRows().find((shown) => shown.getIndex() === row);
  }

  // Tabulator works asynchronously, and keys may come faster than it draws.
  #whenReady(step) {
    this.ready = this.ready.then(step).catch(reportError);
  }

  #query() {
    this.rows = this.stars.query(this.#filters, this.#sort.field, this.#sort.dir === "desc");
  }

  #page(page) {
    const rows = this.rows.subarray((page - 1) * StarTable.PAGE, page * StarTable.PAGE);
    const last_page = Math.max(1, Math.ceil(this.rows.length / StarTable.PAGE));
    return { last_page, data: Array.from(rows, (row) => this.stars.star(row)) };
  }

  #columns() {
    const column = (title, field, width, show, more = {}) => ({
      title,
      field,
      minWidth: width,
      formatter: (cell) => element("span", "", show(cell.getData())),
      ...more,
    });
    const number = (title, field, width, format) =>
      column(title, field, width, (star) => (star[field] === null ? "" : format(star[field])), {
        hozAlign: "right",
        headerHozAlign: "right",
      });
    const failed = () => element("span", "failed", "failed");
    return [
      column("Star", "star_id", 140, (star) => element("span", star.plot ? "plotted" : "", star.star_id), { widthGrow: 2 }),
      column("Class", "class_name", 136, (star) => (star.class_name ? classBadge(star.class_name) : failed()), { widthGrow: 2 }),
      number("Prob.", "probability", 72, formats.fixed(2)),
      column("Verdict", "verdict", 120, (star) => verdictBadge(this.stars, star.row), { widthGrow: 2 }),
      column("Runner-up", "second_class", 140, (star) => star.second_class && classBadge(star.second_class)),
      number("T<sub>eff</sub> (K)", "teff", 84, formats.fixed(0)),
      number("Mag", "mag", 64, formats.fixed(1)),
      number("F<sub>p,0.7</sub>", "fp07", 78, formats.rounded),
      column("Oscillations", "oscillations", 112, (star) => formats.phrase(star.oscillations)),
      number("ν<sub>max</sub> (µHz)", "numax", 104, formats.rounded),
      column("Flags or failure", "flags", 200, (star) => (star.class_name ? formats.words(star.flags) : star.message), { widthGrow: 5 }),
    ];
  }
}
