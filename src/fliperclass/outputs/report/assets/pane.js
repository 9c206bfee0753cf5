// The pane beside the table: one star's plots and numbers, and its verdict.
"use strict";

const FACTS =
  "class_name probability second_class teff mag oscillations numax dnu logg evolutionary_state mass radius period flags sectors files".split(
    " ",
  );

const plotUrl = (row) => REPORT.plots[row]?.file && `${REPORT.files}/${REPORT.plots[row].file}`;

function say(id, ...content) {
  byId(id).replaceChildren(...content.filter(Boolean));
  byId(id).hidden = !content.some(Boolean);
}

function showStar(stars, row, nextRow) {
  const [starId, answer, message] = ["star_id", "class_name", "message"].map((name) => stars.value(name, row));
  const url = plotUrl(row);
  // A new element, since an old one would show the last star's plots until this one's have loaded.
  const image = Object.assign(
    new Image(),
    { id: "plot" },
    url && { src: url, alt: `Plots of ${starId}`, onerror: followBuild },
  );
  byId("plot").replaceWith(image);
  Object.assign(byId("plot-link"), { hidden: !url, href: url ?? "" });
  if (plotUrl(nextRow)) new Image().src = plotUrl(nextRow);

  const problem = answer ? REPORT.plots[row]?.problem : message;
  say("star-name", starId);
  say("plot-problem", problem);
  byId("no-plot").hidden = Boolean(url || problem);
  byId("namesake").hidden = !stars.hasNamesake(row);
  say("facts", ...[...FACTS, ...(answer ? ["message"] : [])].map((name) => fact(stars, name, row)));
  byId("sheet").scrollTop = 0;

  for (const button of [byId("accept"), ...byId("choices").children]) button.disabled = !answer;
  byId("accept").lastChild.textContent = `Accept ${answer ? REPORT.classes[answer].title : ""}`;
}

function showVerdict(stars, row) {
  const verdict = stars.verdict(row);
  byId("verdict").replaceChildren(verdictBadge(stars, row));
  for (const button of byId("choices").children)
    button.ariaPressed = !verdict?.rivals && button.dataset.label === verdict?.label;
  const sides = verdict?.rivals ? opinions(verdict) : [];
  const told = sides.map(({ label, source }) =>
    element("span", "side", classBadge(label), ` (${source ?? "given here"})`),
  );
  say("dispute", told.length > 0 && "The labels disagree: ", ...told, told.length > 0 && "A new verdict settles it.");
}

function fact(stars, name, row) {
  const [value, { title, unit }] = [shown(stars, name, row, true), stars.columns.get(name)];
  return value && element("div", "", element("dt", "", title), element("dd", "", value, ` ${unit}`));
}
