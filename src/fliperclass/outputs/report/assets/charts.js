// The overview's charts, drawn when they are first in view.
"use strict";

const chartWatcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    chartWatcher.unobserve(target);
    Bokeh.embed.embed_item(REPORT.charts[target.id], target.id).then(() => target.classList.add("drawn"));
  }
});
Bokeh.logger.set_level("warn");
document.querySelectorAll(".chart").forEach((chart) => chartWatcher.observe(chart));
