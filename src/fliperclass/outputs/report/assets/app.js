// Ties the parts together. The address holds the view, the filters and the open star, so a reload loses nothing.
"use strict";

const form = byId("filters");
const search = form.elements.search;
const verdicts = new Verdicts(showVerdicts);
const stars = new Stars(verdicts);
let table; // made when first shown, since it measures itself
let current = null; // the row of the star in the pane: the only one that a verdict can reach
let keyHeld = false;

const filters = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
const addressOf = (state) => `#${new URLSearchParams({ view: "stars", ...state })}`;
const link = (text, state) => Object.assign(element("a", "", text), { href: addressOf(state) });
const columnBoxes = [...byId("columns").querySelectorAll("input")];
const chosenColumns = () => columnBoxes.filter((box) => box.checked).map((box) => box.value);

// Views and filters

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  const view = state.get("view") === "stars" ? "stars" : "overview";
  for (const name of ["overview", "stars"]) {
    byId(name).hidden = name !== view;
    byId(`to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  document.activeElement.blur(); // or Enter would follow the same link again
  if (view !== "stars") return;

  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = state.has(field.name);
    else field.value = state.get(field.name) ?? "";
  }
  for (const group of form.querySelectorAll(".optional")) {
    group.hidden = ![...group.querySelectorAll("[name]")].some((field) => field.value);
  }
  table ??= new StarTable(stars, chosenColumns(), {
    onOpen: openStar,
    onSort: () => current !== null && openStar(current),
  });
  applyFilters();
  const key = state.get("star");
  openStar((key === "first" ? table.rows[0] : key === null ? null : stars.rowOf(key)) ?? null);
  if (key && current === null)
    notify(key === "first" ? "No star with plots is left to vet." : `This report does not list ${key}.`);
}

// Browsers limit how often a page may change its address, so a key that is held down waits for its release.
function writeAddress() {
  if (byId("stars").hidden || keyHeld) return;
  byId("to-stars").href = addressOf({ ...filters(), ...(current !== null && { star: stars.key(current) }) });
  history.replaceState(null, "", byId("to-stars").href);
}

function applyFilters() {
  table.filter(filters());
  byId("matches").textContent = `${formats.count(table.rows.length)} of ${formats.count(stars.count)}`;
  const hidden = filters().search ? stars.search(search.value).length - table.rows.length : 0;
  const show = link("Clear them", { search: search.value });
  say("hidden-stars", ...(hidden ? [`The filters hide ${formats.stars(hidden)} that the search finds. `, show] : []));
}

function addRange(name) {
  const low = form.elements[`${name}.min`];
  low.closest(".optional").hidden = false;
  low.focus();
  const box = columnBoxes.find(({ value }) => value === name);
  if (box && !box.checked) box.click();
}

function notify(...content) {
  say("notice-text", ...content);
  byId("notice").hidden = !content.length;
}

// Vetting

function openStar(row, finished = false) {
  current = row;
  byId("pane").hidden = row === null && !finished;
  byId("star").hidden = row === null;
  byId("finished").hidden = !finished;
  table.point(row);
  writeAddress();
  if (row === null) return;
  const place = table.rows.indexOf(row);
  byId("position").textContent = `${place < 0 ? "–" : formats.count(place + 1)} / ${formats.count(table.rows.length)}`;
  showStar(stars, row, table.rows[place + 1]);
  showVerdict(stars, row);
}

function step(by) {
  const row = by < 0 && !byId("finished").hidden ? table.rows.at(-1) : table.rows[table.rows.indexOf(current) + by];
  if (row !== undefined) openStar(row);
}

// An empty label skips the star, but never at the cost of a label that it already has.
function judge(label) {
  if (label && !stars.value("class_name", current)) return; // a file that failed shows nothing to judge by
  if (label || !stars.verdict(current)) verdicts.change([[stars.key(current), stars.labelsRow(current, label)]]);
  const place = table.rows.indexOf(current);
  if (place >= 0 && place + 1 < table.rows.length) return step(1);
  const left = table.rows.filter((row) => !stars.verdict(row)).length;
  say("left", left ? `It still holds ${formats.stars(left)} without a verdict.` : "Every star in it has a verdict.");
  openStar(null, true);
  if (search.value) startSearch(); // the next keys are likely to be another id
}

function undo() {
  const keys = verdicts.undo();
  notify();
  if (keys.length === 1 && !byId("stars").hidden) openStar(stars.rowOf(keys[0]) ?? null);
}

function startSearch() {
  search.focus();
  search.select();
}

const entriesOf = (inTable) => verdicts.entries().filter(([key]) => (stars.rowOf(key) !== undefined) === inTable);

function showVerdicts() {
  const [here, elsewhere] = [entriesOf(true), entriesOf(false)];
  const disputed = here.filter(([, { rivals }]) => rivals).length;
  byId("progress").textContent = `${formats.count(here.filter(([, { label }]) => label).length - disputed)} labelled`;
  say("disputed", disputed > 0 && `${formats.count(disputed)} disputed`);
  say("download-others", elsewhere.length > 0 && `Download ${formats.count(elsewhere.length)} on other stars`);
  byId("download").disabled = !here.length;
  byId("restart").disabled = !here.length && !elsewhere.length;
  byId("undo").disabled = !verdicts.canUndo;
  byId("unsaved").hidden = !storage.failed;
  table?.refresh();
  if (current !== null) showVerdict(stars, current);
}

async function loadFiles(files) {
  const news = [];
  for (const file of files) {
    const loaded = readLabels(file).then((records) => loadLabels(stars, records, file.name));
    news.push(await loaded.catch((error) => `${file.name} was not loaded: ${error.message}.`));
  }
  notify(news.join(" "));
}

// The files of `report --labels` are merged once per browser, so that what is changed afterwards stays changed.
function loadBuiltInLabels() {
  const fresh = REPORT.labels.filter(({ digest }) => !storage.get(`:loaded/${digest}`));
  const news = fresh.map(({ records, name }) => loadLabels(stars, records, name));
  for (const { digest } of fresh) storage.set(`:loaded/${digest}`, true);
  if (news.length) notify(news.join(" "));
}

function restart() {
  if (!confirm(`Remove the verdicts on ${formats.stars(verdicts.entries().length)} from this browser?`)) return;
  verdicts.change(verdicts.entries().map(([key]) => [key, undefined]));
  notify("All verdicts were removed. Undo brings them back until the page is reloaded.");
}

// Keys and clicks

const each = (keys, action) => keys.map((key) => [key, action]);
const onStar = (action) => () => current !== null && action();
const movingKeys = new Map([
  ...each(["ArrowRight", "ArrowDown", "n", "j"], () => byId("finished").hidden && step(1)),
  ...each(["ArrowLeft", "ArrowUp", "p", "k"], () => step(-1)),
  ["Escape", () => openStar(null)],
  ["/", startSearch],
]);
const vettingKeys = new Map([
  ...Object.entries(REPORT.classes).map(([name, { key }]) => [key, onStar(() => judge(name))]),
  ["a", onStar(() => stars.value("class_name", current) && judge(stars.value("class_name", current)))],
  ["s", onStar(() => judge(""))],
  ["x", onStar(() => stars.verdict(current) && verdicts.change([[stars.key(current), undefined]]))],
  ["z", undo],
]);

// Enter leaves the keys with the search, its text selected, so that typing the next id passes no verdict.
function onFieldKey(event) {
  if (event.key === "Escape") event.target.blur();
  else if (event.key === "Enter" && event.target === search) {
    openStar(table.rows[0] ?? (filters().search ? stars.search(search.value)[0] : null) ?? null);
    search.select();
  } else return;
  event.preventDefault();
}

function onKey(event) {
  keyHeld = event.repeat;
  if (byId("stars").hidden || !event.key) return;
  if (event.target.matches("select, input:not([type=checkbox])")) return onFieldKey(event);
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  // A key held down moves on, but does not pass verdicts on stars that nobody saw.
  const action = movingKeys.get(key) ?? (!event.repeat && vettingKeys.get(key));
  if (!action) return;
  event.preventDefault();
  action();
}

// A button gives up the focus, or Space and Enter would press it again. A double click counts once.
function onClick({ target, detail }) {
  if (!target.closest("#columns")) byId("columns").open = false;
  const button = target.closest("button");
  if (!button) return;
  document.activeElement.blur();
  const { key, label, action } = button.dataset;
  if (movingKeys.has(key)) movingKeys.get(key)();
  else if (detail > 1) return;
  else if (label) onStar(() => judge(label))();
  else (vettingKeys.get(key) ?? actions[action])?.();
}

const actions = {
  download: () => downloadLabels(stars, entriesOf(true), "labels.csv"),
  downloadOthers: () => downloadLabels(stars, entriesOf(false), "labels-other-stars.csv"),
  downloadList: () => downloadStars(stars, table.rows),
  load: () => byId("labels-file").click(),
  dismiss: () => notify(),
  restart,
};

addEventListener("hashchange", readAddress);
addEventListener("keydown", onKey);
addEventListener("keyup", () => keyHeld && ((keyHeld = false), writeAddress()));
addEventListener("click", onClick);
addEventListener("beforeunload", (event) => storage.failed && verdicts.entries().length && event.preventDefault());
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  applyFilters();
  openStar(current === null || table.rows.includes(current) ? current : (table.rows[0] ?? null));
});
// Hand the keys back to vetting once a menu has been used with the mouse.
form.addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());
byId("add-range").addEventListener("change", ({ target }) => {
  addRange(target.value);
  target.value = "";
});
byId("columns").addEventListener("change", () => {
  storage.set(":columns", chosenColumns());
  table.showColumns(chosenColumns());
});
byId("labels-file").addEventListener("change", async ({ target }) => {
  await loadFiles([...target.files]);
  target.value = ""; // so that the same file can be chosen again
});

const storedColumns = storage.get(":columns");
if (storedColumns) for (const box of columnBoxes) box.checked = storedColumns.includes(box.value);
loadBuiltInLabels();
showVerdicts();
readAddress();
