// The table. Tabulator draws one page at a time, and asks `Stars` for it as it would ask a server.
"use strict";

class StarTable {
  static PAGE = 100;
  static WIDTHS = new Map(
    Object.entries({
      star_id: 144,
      class_name: 136,
      verdict: 108,
      second_class: 136,
      flags: 160,
      files: 240,
      message: 300,
    }),
  );
  rows = new Uint32Array(); // those that pass the filters, in order
  #filters = {};
  #sort = { field: "probability", dir: "asc" };
  #current = null;

  constructor(stars, names, { onOpen, onSort }) {
    this.stars = stars;
    this.grid = new Tabulator("#table", {
      height: "100%",
      layout: "fitColumns",
      index: "row",
      columns: this.#columns(names),
      nestedFieldSeparator: false,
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

  showColumns(names) {
    this.#whenReady(() => this.grid.setColumns(this.#columns(names)));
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
    for (const row of rows)
      this.#shown(row)
        ?.getElement()
        .classList.toggle("current", row === this.#current);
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
    return { last_page, data: Array.from(rows, (row) => ({ row, verdict: this.stars.verdictWord(row) })) };
  }

  #columns(names) {
    const flagsLast = [...names].sort((a, b) => (a === "flags") - (b === "flags"));
    return ["star_id", "class_name", "probability", "verdict", ...flagsLast].map((field) => {
      const { title, unit, meaning, numeric } = this.stars.columns.get(field) ?? { title: "Verdict", unit: "" };
      const cell = (row) => {
        const failure = field === "flags" && !this.stars.value("class_name", row);
        const plotted = field === "star_id" && REPORT.plots[row]?.file;
        return element("span", plotted ? "plotted" : "", shown(this.stars, failure ? "message" : field, row));
      };
      return {
        field,
        titleFormatter: () =>
          Object.assign(element("span", "", title, element("small", "", unit)), { title: meaning ?? "" }),
        formatter: (component) => cell(component.getData().row),
        minWidth:
          StarTable.WIDTHS.get(field) ?? (field === "period" ? 60 : 34) + 7 * Math.max(title.length, unit.length, 5),
        widthGrow: field === "flags" ? 5 : 1,
        ...(numeric && { hozAlign: "right", headerHozAlign: "right" }),
      };
    });
  }
}
