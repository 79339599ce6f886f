// One panel of the board: a Plotly chart that stays mounted, a table, or lines of text.

const SLOW_MS = 20;
const USUAL_TYPE = 14; // pixels; the figures' margins suit this size
const COLUMN_PIXELS = 336; // 3.5 inches, a column of a two-column paper
const CONFIG = { displayModeBar: false, doubleClick: false, scrollZoom: false };

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function themed(template, { text, grid, paper, family, size }) {
  const axis = { ...template.xaxis, gridcolor: grid, linecolor: grid, tickcolor: grid };
  const wall = { gridcolor: "#9aa0a8", zeroline: false, showbackground: false, showspikes: false, tickfont: { size: 11 } };
  const scene = { xaxis: wall, yaxis: wall, zaxis: wall };
  const font = { color: text, family, size };
  return { layout: { ...template, xaxis: axis, yaxis: axis, scene, font, paper_bgcolor: paper, plot_bgcolor: paper } };
}

// Margins are fixed, so that axes hold still. A legend too long for one line wraps into equal columns.
function margins(data, layout, template, width, size) {
  const margin = { ...template.margin, ...layout.margin };
  const larger = Math.max(1, size / USUAL_TYPE);
  for (const side of "lrtb") margin[side] *= larger;
  const entries = data.filter((trace) => trace.showlegend).map((trace) => 48 + 0.485 * size * trace.name.length);
  const room = width - margin.l - margin.r;
  if (layout.scene || layout.showlegend === false || entries.reduce((sum, entry) => sum + entry, 0) <= room) return margin;
  const columns = Math.max(1, Math.floor(room / Math.max(...entries)));
  return { ...margin, t: 10 + 20 * larger * Math.ceil(entries.length / columns) };
}

class Panel {
  constructor(title, board) {
    this.board = board;
    this.body = element("div", { className: "ac-body" });
    this.save = element("button", { textContent: "SVG", title: "Download as a vector figure", onclick: () => this.download() });
    this.node = element("figure", {}, element("figcaption", {}, element("span", { textContent: title }), this.save), this.body);
    this.title = title;
    this.rescalings = 0;
    this.sight = new IntersectionObserver((changes) => (this.inSight = changes.at(-1).isIntersecting));
    this.sight.observe(this.body);
    this.resize = new ResizeObserver(() => {
      this.width = this.body.clientWidth || this.width;
      if (this.panel) this.draw(this.panel);
    });
    this.resize.observe(this.body);
  }

  get canWait() {
    return this.structure && (this.slow || !this.inSight);
  }

  // Returns whether anything changed.
  draw(panel) {
    this.panel = panel;
    this.save.hidden = !panel.figure;
    if (panel.figure) return this.drawFigure(panel);
    if (panel.table) return this.drawTable(panel.table);
    this.body.replaceChildren(...panel.lines.map((textContent) => element("p", { textContent })));
    return true;
  }

  drawTable(columns) {
    const row = (tag, cells) => element("tr", {}, ...cells.map((textContent) => element(tag, { textContent })));
    const rows = columns[0][1].map((_, i) => row("td", columns.map(([, cells]) => cells[i])));
    this.body.replaceChildren(element("table", {}, row("th", columns.map(([name]) => name)), ...rows));
    return true;
  }

  drawFigure({ figure, height }) {
    const { theme, template } = this.board;
    const width = (this.width ??= this.body.clientWidth || 600); // measuring forces a layout, so only once
    const aspect = figure.layout.meta?.aspect;
    if (width > 420) height = Math.round(height * Math.min(1.45, Math.max(1, innerHeight / 768))); // fill a large screen
    if (aspect) height = Math.min(height, width / aspect + 26);
    const structure = JSON.stringify([withoutMovingParts(figure), theme, width, height]);
    const before = this.figure;
    this.figure = figure;
    this.rescalings += !before || rescaledAxes(before, figure).length;
    try {
      if (structure === this.structure) return redraw(this.body, before, figure);
    } catch {
      // This Plotly is not built as redraw.js expects, so take the public way.
    }
    this.body.style.height = `${height}px`;
    const { data, layout } = structuredClone(figure); // Plotly writes into what it is given
    for (const name of AXES) if (layout[name]) layout[name].uirevision = this.rescalings; // a new range ends a zoom
    const camera = this.body._fullLayout?.scene?._scene?.getCamera();
    if (camera) layout.scene.camera = camera;
    if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false; // let fingers scroll
    layout.margin = margins(data, layout, template, width, theme.size);
    const began = performance.now();
    Plotly.react(this.body, data, { ...layout, width, height, uirevision: 1, template: themed(template, theme) }, CONFIG);
    this.slow = layout.scene && performance.now() - began > SLOW_MS;
    if (!this.structure) {
      this.body.on("plotly_click", ({ points: [at] }) => this.pick(at));
      this.body.on("plotly_doubleclick", () => this.zoomOut());
      this.body.on("plotly_relayout", (change) => this.zoomed(change));
    }
    this.structure = structure;
    return true;
  }

  pick({ x, y }) {
    const names = this.figure.layout.meta?.pick;
    if (names) this.board.send("pick", Object.fromEntries(names.map((name, i) => [name, [x, y][i]])));
  }

  // Plotly's own double-click returns to the ranges of the first figure that this chart showed.
  zoomOut() {
    const { layout } = this.figure;
    if (layout.meta?.window) return this.showWindow(layout.meta.extent);
    const axes = Object.keys(layout).filter((name) => layout[name]?.range);
    Plotly.relayout(this.body, Object.fromEntries(axes.map((name) => [`${name}.range`, [...layout[name].range]])));
  }

  zoomed(change) {
    const range = [0, 1].map((end) => Object.entries(change).find(([key]) => key[0] === "x" && key.endsWith(`range[${end}]`))?.[1]);
    if (this.figure.layout.meta?.window && !range.includes(undefined)) this.showWindow(range);
  }

  // A long signal is drawn coarsely, so a zoom sets the two settings that say which part to draw.
  showWindow(range) {
    const { window: names, extent: [low, high] } = this.figure.layout.meta;
    const share = (x) => +Math.min(1, Math.max(0, (x - low) / (high - low))).toFixed(8);
    this.board.send("pick", Object.fromEntries(names.map((name, i) => [name, share(range[i])])));
  }

  download() {
    const { template, frame } = this.board;
    const print = { text: "#000", grid: "#ddd", paper: "#fff", family: "Helvetica, Arial, sans-serif", size: 10 };
    const layout = { ...structuredClone(this.body.layout), template: themed(template, print), showlegend: true };
    const aspect = layout.meta?.aspect;
    if (!aspect && !layout.scene) layout.margin = { l: 46, r: 12, t: 26, b: 36, autoexpand: true };
    const data = structuredClone(this.body.data);
    data.forEach(({ line }) => line?.width && (line.width *= 0.55));
    if (!frame.ok) layout.title = { text: "Warning: not every run converged", font: { size: 8 }, x: 1, xref: "paper", y: 0.005 };
    const filename = this.title.toLowerCase().match(/[a-z0-9]+/g).slice(0, 4).join("-");
    const size = { width: COLUMN_PIXELS, height: aspect ? COLUMN_PIXELS / aspect + 30 : 270 };
    Plotly.downloadImage({ data, layout }, { format: "svg", filename, ...size });
  }

  remove() {
    this.resize.disconnect();
    this.sight.disconnect();
    Plotly.purge(this.body);
    this.node.remove();
  }
}
