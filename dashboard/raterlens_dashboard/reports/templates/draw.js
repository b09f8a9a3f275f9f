// As wide as the printed page's text, so that printing needs no redrawing.
const WIDTH = 680;
const config = JSON.parse(document.body.dataset.config);
for (const holder of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(holder.dataset.figure);
  const font = { family: getComputedStyle(holder).fontFamily, size: 11, color: "#33475b" };
  const grid = { gridcolor: "#e6ebf0", fixedrange: true, ticklabelstandoff: 5 };
  if (layout.yaxis?.title) layout.yaxis.title.standoff = 18;
  Object.assign(layout.template.layout, { xaxis: grid, yaxis: grid });
  // Paper cannot be pointed at, so an axis drops any hint in brackets.
  const title = layout.xaxis?.title;
  if (title?.text) title.text = title.text.replace(/ \(.*\)$/, "");
  const height = Math.round(layout.height * 0.75);
  // Plotly widens these as far as the labels need.
  const margin = { l: 10, r: 10, t: 30, b: 10 };
  Plotly.newPlot(holder, data, { ...layout, width: WIDTH, height, margin, font }, config);
}
