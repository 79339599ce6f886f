// One panel of the board: a Plotly chart that stays mounted, or a table.

const SLOW_MS = 20;
const CONFIG = { displayModeBar: false, doubleClick: "reset", scrollZoom: false };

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
function makeRoomForLegend(data, layout, width) {
  const entries = data.filter((trace) => trace.showlegend).map((trace) => 48 + 6.3 * trace.name.length);
  const room = width - 58 - (layout.margin?.r ?? 16);
  if (entries.reduce((sum, entry) => sum + entry, 0) <= room) return;
  const columns = Math.max(1, Math.floor(room / Math.max(...entries)));
  layout.margin = { ...layout.margin, t: 10 + 20 * Math.ceil(entries.length / columns) };
}

class Panel {
  constructor(title, board) {
    this.board = board;
    this.body = element("div", { className: "ac-body" });
    this.save = element("button", { textContent: "SVG", title: "Download as a vector figure", onclick: () => this.download() });
    this.node = element("figure", {}, element("figcaption", {}, element("span", { textContent: title }), this.save), this.body);
    this.title = title;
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
    return panel.figure ? this.drawFigure(panel) : this.drawTable(panel.table);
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
    if (structure === this.structure) return redraw(this.body, before, figure);
    this.body.style.height = `${height}px`;
    const { data, layout } = structuredClone(figure); // Plotly writes into what it is given
    const camera = this.body._fullLayout?.scene?._scene?.getCamera();
    if (camera) layout.scene.camera = camera;
    if (matchMedia("(pointer: coarse)").matches && !layout.scene) layout.dragmode = false; // let fingers scroll
    if (!layout.scene && layout.showlegend !== false) makeRoomForLegend(data, layout, width);
    const began = performance.now();
    Plotly.react(this.body, data, { ...layout, width, height, uirevision: 1, template: themed(template, theme) }, CONFIG);
    this.slow = layout.scene && performance.now() - began > SLOW_MS;
    const pick = layout.meta?.pick;
    if (pick && !this.structure) {
      this.body.on("plotly_click", ({ points: [at] }) => this.board.send("pick", { [pick[0]]: at.x, [pick[1]]: at.y }));
    }
    this.structure = structure;
    return true;
  }

  download() {
    const { template, frame } = this.board;
    const print = { text: "#000", grid: "#ddd", paper: "#fff", family: "Helvetica, Arial, sans-serif", size: 15 };
    const layout = { ...structuredClone(this.body.layout), template: themed(template, print), showlegend: true };
    const aspect = layout.meta?.aspect;
    if (!aspect && !layout.scene) layout.margin = { l: 70, r: 20, t: 36, b: 52, autoexpand: true };
    if (!frame.ok) layout.title = { text: "Warning: not every run converged", font: { size: 13 }, x: 1, xref: "paper", y: 0.005 };
    const filename = this.title.toLowerCase().match(/[a-z0-9]+/g).slice(0, 4).join("-");
    const size = { width: 720, height: aspect ? 720 / aspect + 30 : 440 };
    Plotly.downloadImage({ data: structuredClone(this.body.data), layout }, { format: "svg", filename, ...size });
  }

  remove() {
    this.resize.disconnect();
    this.sight.disconnect();
    Plotly.purge(this.body);
    this.node.remove();
  }
}
