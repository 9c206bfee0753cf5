// The pane beside the table: one star's plots and numbers, and its verdict.
"use strict";

const byId = (id) => document.getElementById(id);
const withoutFolders = (paths) => paths.replace(/[^;]*[/\\]/g, "");
const plotUrl = (name) => `${REPORT.files}/${name}`;

function showStar(star, nextPlot) {
  byId("plot-link").hidden = !star.plot;
  if (star.plot) {
    // A new element, since an old one would show the last star's plots until this one's have loaded.
    const image = Object.assign(new Image(), { id: "plot", src: plotUrl(star.plot), alt: `Plots of ${star.star_id}` });
    byId("plot").replaceWith(image);
    byId("plot-link").href = image.src;
  }
  if (nextPlot) new Image().src = plotUrl(nextPlot);

  byId("star-name").textContent = star.star_id;
  byId("star-name").hidden = Boolean(star.plot);
  const problem = star.class_name ? star.plot_problem : star.message;
  Object.assign(byId("plot-problem"), { textContent: problem, hidden: !problem });
  byId("no-plot").hidden = Boolean(star.plot || problem);
  byId("facts").replaceChildren(...facts(star).map(([name, value]) => fact(name, value)));
  byId("sheet").scrollTop = 0;

  byId("accept").disabled = !star.class_name;
  byId("accept").lastChild.textContent = `Accept ${star.class_name ? REPORT.classes[star.class_name].title : ""}`;
}

function showVerdict(stars, row) {
  byId("verdict").replaceChildren(verdictBadge(stars, row));
  const label = stars.verdict(row)?.label;
  for (const button of byId("choices").children) button.ariaPressed = button.dataset.label === label;
}

function fact(name, value) {
  return element("div", "", element("dt", "", name), element("dd", "", value));
}

function facts(star) {
  const chance = (name, probability) => name && element("span", "", classBadge(name), ` ${probability.toFixed(2)}`);
  const measure = (value, format, unit = "") => value !== null && `${format(value)} ${unit}`;
  return [
    ["Class", chance(star.class_name, star.probability)],
    ["Runner-up", chance(star.second_class, star.second_probability ?? 0)],
    ["Teff", measure(star.teff, formats.fixed(0), "K")],
    ["Magnitude", measure(star.mag, formats.fixed(1))],
    ["Oscillations", formats.phrase(star.oscillations)],
    ["νmax", measure(star.numax, formats.rounded, "µHz")],
    ["log g", measure(star.logg, formats.fixed(2))],
    ["Flags", formats.words(star.flags)],
    ["Note", star.class_name && star.message],
    ["Files", star.files && Object.assign(element("span", "", formats.words(withoutFolders(star.files))), { title: star.files })],
  ].filter(([, value]) => value);
}
