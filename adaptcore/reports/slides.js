// Draws one of the slides that slides.py has written into the page.

function showSlides({ slides, slider, start, template }) {
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const main = document.querySelector("main");
  const label = add(main, "label", { textContent: slider, hidden: !slider });
  const range = add(label, "input", { type: "range", max: slides.length - 1, value: start });
  const value = add(label, "output");
  const summary = add(main, "p", { role: "status" });
  const config = { displaylogo: false, responsive: true, modeBarButtons: [["toImage", "resetScale2d"]], toImageButtonOptions: { format: "svg" } };
  const figures = [];
  range.oninput = () => {
    const slide = slides[range.value];
    range.ariaValueText = value.textContent = slide.label;
    summary.textContent = slide.summary;
    figures.forEach((node, i) => (node.hidden = i >= slide.panels.length));
    slide.panels.forEach(({ title, width, height, figure, html }, i) => {
      figures[i] ??= add(main, "figure", { innerHTML: "<h3></h3><div></div><div></div>" });
      const [heading, chart, table] = figures[i].children;
      figures[i].style.gridColumn = `span ${width}`;
      heading.textContent = title;
      table.innerHTML = html ?? "";
      chart.style.height = `${height}px`;
      if ((chart.hidden = !figure)) return;
      const { data, layout } = structuredClone(figure);
      Plotly.react(chart, data, { ...layout, template, uirevision: 1 }, config);
    });
  };
  range.oninput();
}
