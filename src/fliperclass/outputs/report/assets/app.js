// Ties the parts together. The address holds the view, the filters and the open star, so a reload loses nothing.
"use strict";

const form = byId("filters");
const verdicts = new Verdicts(REPORT.id, {
  onChangeElsewhere: showVerdicts,
  onUnsaved: () => (byId("unsaved").hidden = false),
});
const stars = new Stars(REPORT.columns, verdicts);
const starKeys = new Set(REPORT.columns.star_id.map((_, row) => stars.key(row)));
let table; // made when first shown, since it measures itself
let current = null; // the open star's row
let addressTimer;

const filters = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

function readAddress() {
  clearTimeout(addressTimer);
  const state = new URLSearchParams(location.hash.slice(1));
  const view = state.get("view") === "stars" ? "stars" : "overview";
  for (const name of ["overview", "stars"]) {
    byId(name).hidden = name !== view;
    byId(`to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  document.activeElement.blur(); // or Enter would follow the same link again
  if (view !== "stars") return;

  table ??= new StarTable(stars, { onOpen: openStar, onSort: () => openStar(current) });
  for (const field of form.querySelectorAll("input, select")) {
    if (field.type === "checkbox") field.checked = state.has(field.name);
    else field.value = state.get(field.name) ?? "";
  }
  applyFilters();
  const row = state.get("star") === "first" ? table.rows[0] : parseInt(state.get("star"));
  openStar(row >= 0 && row < stars.count ? row : null);
}

// Put off a little, since browsers limit how often a page may change its address.
function writeAddress() {
  const address = `#${new URLSearchParams({ view: "stars", ...filters(), ...(current !== null && { star: current }) })}`;
  byId("to-stars").href = address;
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => byId("stars").hidden || history.replaceState(null, "", address), 100);
}

function applyFilters() {
  table.filter(filters());
  byId("matches").textContent = `${table.rows.length.toLocaleString("en")} of ${stars.count.toLocaleString("en")}`;
}

function openStar(row) {
  current = row;
  byId("pane").hidden = row === null;
  table.point(row);
  writeAddress();
  if (row === null) return;
  const place = table.rows.indexOf(row);
  byId("position").textContent = `${place < 0 ? "–" : (place + 1).toLocaleString("en")} / ${table.rows.length.toLocaleString("en")}`;
  showStar(stars.star(row), stars.columns.plot[table.rows[place + 1]]);
  byId("namesake").hidden = !stars.hasNamesake(row);
  showVerdict(stars, row);
}

function step(by) {
  const row = table.rows[table.rows.indexOf(current) + by];
  if (row !== undefined) openStar(row);
}

// An empty label skips the star, but never at the cost of a label that it already has.
function judge(label) {
  if (label || !stars.verdict(current)) verdicts.set(stars.key(current), stars.labelsRow(current, label));
  showVerdicts();
  step(1);
}

function labelled(inTable) {
  const entries = verdicts.entries().filter(([key, { label }]) => label && starKeys.has(key) === inTable);
  return entries.map(([, verdict]) => verdict).sort((a, b) => (a.star_id < b.star_id ? -1 : 1));
}

function showVerdicts() {
  const [here, elsewhere] = [labelled(true).length, labelled(false).length];
  byId("progress").textContent = `${here.toLocaleString("en")} labelled`;
  byId("download").disabled = !here;
  Object.assign(byId("download-others"), { hidden: !elsewhere, textContent: `Download ${elsewhere} on other stars` });
  table?.refresh();
  if (current !== null) showVerdict(stars, current);
}

const each = (keys, action) => keys.map((key) => [key, action]);
const movingKeys = new Map([
  ...each(["ArrowRight", "ArrowDown", "n", "j"], () => step(1)),
  ...each(["ArrowLeft", "ArrowUp", "p", "k"], () => step(-1)),
  ["Escape", () => openStar(null)],
  ["/", () => form.elements.search.select()],
]);
const vettingKeys = new Map([
  ...Object.entries(REPORT.classes).map(([name, { key }]) => [key, () => judge(name)]),
  ["a", () => stars.columns.class_name[current] && judge(stars.columns.class_name[current])],
  ["s", () => judge("")],
  ["x", () => (verdicts.clear(stars.key(current)), showVerdicts())],
]);

function onKey(event) {
  if (byId("stars").hidden || event.ctrlKey || event.metaKey || event.altKey || !event.key) return;
  if (event.target.matches("select, input:not([type=checkbox])")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && event.target.matches("input")) openStar(table.rows[0] ?? null);
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // A key held down moves on, but does not pass verdicts on stars that nobody saw.
  const action = movingKeys.get(key) ?? (current !== null && !event.repeat && vettingKeys.get(key));
  if (!action) return;
  event.preventDefault();
  action();
}

addEventListener("hashchange", readAddress);
addEventListener("keydown", onKey);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  applyFilters();
  openStar(current === null || table.rows.includes(current) ? current : (table.rows[0] ?? null));
});
// Hand the keys back to vetting once a menu has been used with the mouse.
form.addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());
byId("vetting").addEventListener("click", ({ target }) => {
  const { key, label } = target.closest("button")?.dataset ?? {};
  if (label) judge(label);
  else if (key) (movingKeys.get(key) ?? vettingKeys.get(key))();
});
byId("download").addEventListener("click", () => downloadLabels(labelled(true), "labels.csv"));
byId("download-others").addEventListener("click", () => downloadLabels(labelled(false), "labels-other-stars.csv"));

showVerdicts();
readAddress();
