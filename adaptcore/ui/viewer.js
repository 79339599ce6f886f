// The picture viewer: lab/viewer.py's gallery, laid out to fill the page, with one wipe and one zoom for all pictures.
// Each picture has a window. Plotly draws its two parts, left and right of the wipe; a frame on top takes the gestures.
// Places in a picture are shares of its width and height.

const WINDOW_GAP = 10;
const WINDOW_CAPTION = 24;
const SMALLEST_WINDOW = 300;
const PAGE_AROUND_WINDOWS = 310; // the height of the headings above, and of the summary below
const MOST_ZOOM = 64;
const SHARPEN_MS = 120;
const WHOLE_PICTURE = [0, 0, 1, 1];
const ZOOM_KEYS = { "+": 2, "=": 2, "-": 0.5, 0: 0 };
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

const between = (low, value, high) => Math.max(low, Math.min(value, high));

// Where each window lies, and the size of its picture when that just fits.
function placeWindows(aspects, width) {
  const rows = Math.ceil(aspects.length / Math.max(1, Math.floor(width / SMALLEST_WINDOW)));
  const columns = Math.ceil(aspects.length / rows);
  const w = Math.floor((width + WINDOW_GAP) / columns) - WINDOW_GAP;
  const room = Math.max(SMALLEST_WINDOW, (innerHeight - PAGE_AROUND_WINDOWS) / (columns > 1 ? rows : 1));
  const h = Math.round(Math.min(room, w / Math.min(...aspects)));
  return aspects.map((aspect, i) => {
    const fitted = Math.min(w, h * aspect);
    const [x, y] = [(i % columns) * (w + WINDOW_GAP), Math.floor(i / columns) * (h + WINDOW_CAPTION)];
    return { x, y, w, h, fitted: [fitted, fitted / aspect] };
  });
}

class Viewer extends Panel {
  constructor(title, board) {
    super(title, board);
    Object.assign(this, { zoom: 1, centre: [0.5, 0.5], frames: [], pointers: new Map() });
    this.wipe = element("input", { type: "range", min: 0, max: 1, step: 0.01, value: 0.33, ariaLabel: "Wipe between before and after" });
    this.wipe.oninput = () => this.renderSoon();
    this.magnification = element("output");
    const button = (textContent, ariaLabel, factor) => element("button", { textContent, ariaLabel, onclick: () => this.zoomBy(factor) });
    this.wiping = element("label", {}, "Wipe", this.wipe);
    const tools = [this.wiping, button("−", "Zoom out", 0.5), this.magnification, button("+", "Zoom in", 2), button("Fit", "Fit the pictures", 0)];
    this.save.replaceWith(element("div", { className: "ac-tools" }, ...tools));
    this.stage = element("div", { className: "ac-stage" });
    this.body.replaceWith(this.stage);
    this.stage.append(this.body);
    this.node.classList.add("ac-viewer");
    this.onResize = () => this.renderSoon();
    addEventListener("resize", this.onResize);
  }

  drawFigure({ figure: { layout } }) {
    const views = layout.meta.viewer.views.map((view, i) => ({ ...view, after: layout.images[i].source }));
    const changed = views.some(({ after, before }, i) => after !== this.views?.[i]?.after || before !== this.views[i].before);
    if (changed) this.sharp = this.asked = null;
    this.views = views;
    this.node.classList.toggle("ac-doubtful", layout.meta.viewer.doubtful);
    this.wiping.hidden = !views.some(({ before }) => before);
    while (this.frames.length > views.length) this.frames.pop().node.remove();
    while (this.frames.length < views.length) this.frames.push(this.addFrame(this.frames.length));
    this.render();
    return changed;
  }

  addFrame(index) {
    const [before, after] = [element("span"), element("span")];
    const handle = element("div", { className: "ac-wipe" });
    const glass = element("div", { className: "ac-glass", tabIndex: 0, role: "img" }, handle);
    glass.title = "Double-click, pinch, or press + and − to zoom. Drag, or use the arrow keys, to move.";
    const node = element("div", { className: "ac-window" }, glass, element("div", { className: "ac-names" }, before, after));
    const at = ({ clientX, clientY }) => {
      const { x, y } = glass.getBoundingClientRect();
      return [clientX - x, clientY - y];
    };
    glass.onpointerdown = (event) => {
      glass.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, at(event));
      this.dragsWipe = this.pointers.size === 1 && (event.target === handle || this.zoom === 1);
    };
    glass.onpointermove = (event) => this.pointers.has(event.pointerId) && this.drag(index, event.pointerId, at(event));
    glass.onlostpointercapture = (event) => this.pointers.delete(event.pointerId);
    glass.ondblclick = (event) => this.zoomBy(2, index, at(event));
    glass.onwheel = (event) => {
      if (!event.ctrlKey) return; // a plain wheel scrolls the page; a pinch on a touchpad comes with Ctrl
      event.preventDefault();
      this.zoomBy(2 ** between(-0.5, -event.deltaY / 60, 0.5), index, at(event));
    };
    glass.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in ZOOM_KEYS) this.zoomBy(ZOOM_KEYS[event.key]);
      else if (event.key in PAN_KEYS && this.zoom > 1) this.panBy(index, PAN_KEYS[event.key]);
      else return;
      event.preventDefault();
    };
    this.stage.append(node);
    return { node, glass, handle, before, after };
  }

  drag(index, id, to) {
    const from = this.pointers.get(id);
    const other = [...this.pointers].find(([otherId]) => otherId !== id)?.[1];
    const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    this.pointers.set(id, to);
    if (this.dragsWipe) {
      const { left, span } = this.sightOf(index).filled;
      this.wipe.value = (to[0] - left) / span;
      return this.renderSoon();
    }
    const share = other ? 0.5 : 1; // two fingers move the picture by their midpoint
    if (other) this.zoomBy(apart(to) / apart(from), index, [0, 1].map((k) => (from[k] + other[k]) / 2));
    this.panBy(index, [0, 1].map((k) => share * (to[k] - from[k])));
  }

  // What a window shows: the picture's size on screen, its box in the window, and the columns that it fills.
  sightOf(index) {
    const { w, h, fitted } = this.places[index];
    const size = fitted.map((length) => length * this.zoom);
    const half = [w / size[0] / 2, h / size[1] / 2];
    const centre = half.map((reach, k) => (reach < 0.5 ? between(reach, this.centre[k], 1 - reach) : 0.5));
    const box = [centre[0] - half[0], centre[1] - half[1], centre[0] + half[0], centre[1] + half[1]];
    const span = Math.min(w, size[0]);
    return { size, centre, box, filled: { left: (w - span) / 2, span } };
  }

  // The point `at` of a window stays where it is.
  zoomBy(factor, index = 0, at = [this.places[0].w / 2, this.places[0].h / 2]) {
    const { size, centre } = this.sightOf(index);
    const zoom = between(1, this.zoom * factor, MOST_ZOOM);
    const offset = [at[0] - this.places[index].w / 2, at[1] - this.places[index].h / 2];
    this.centre = centre.map((place, k) => place + (offset[k] / size[k]) * (1 - this.zoom / zoom));
    this.zoom = zoom;
    this.renderSoon();
  }

  panBy(index, pixels) {
    const { size, centre } = this.sightOf(index);
    this.centre = centre.map((place, k) => place - pixels[k] / size[k]);
    this.renderSoon();
  }

  renderSoon() {
    this.rendering ??= requestAnimationFrame(() => {
      this.rendering = null;
      if (this.views) this.render();
    });
  }

  render() {
    const width = (this.width ??= this.body.clientWidth || 600);
    this.places = placeWindows(this.views.map(({ aspect }) => aspect), width);
    const height = this.places.at(-1).y + this.places.at(-1).h + WINDOW_CAPTION;
    const clear = "rgba(0,0,0,0)";
    const layout = { width, height, margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: clear, plot_bgcolor: clear, images: [] };
    this.views.forEach((view, index) => this.renderWindow(layout, view, index));
    this.magnification.textContent = `${+this.zoom.toFixed(1)}×`;
    this.node.classList.toggle("ac-zoomed", this.zoom > 1);
    const structure = JSON.stringify([withoutMovingParts({ data: [], layout }), AXES.map((name) => layout[name]?.range)]);
    if (structure === this.structure) swapPictures(this.body, this.images, layout.images);
    else {
      this.body.style.height = `${height}px`;
      Plotly.react(this.body, [{ type: "scatter", x: [], y: [] }], structuredClone(layout), { staticPlot: true });
    }
    Object.assign(this, { structure, images: layout.images });
    clearTimeout(this.sharpening);
    this.sharpening = setTimeout(() => this.sharpen(), SHARPEN_MS);
  }

  renderWindow(layout, view, index) {
    const [{ x, y, w, h }, frame, { box, filled }] = [this.places[index], this.frames[index], this.sightOf(index)];
    const split = filled.left + filled.span * (view.before ? +this.wipe.value : 0);
    const parts = { after: [split, filled.left + filled.span], before: [filled.left, split] };
    // A sharper crop lies over the preview, which still shows where a move has uncovered it.
    const sharp = this.sharp?.[index];
    const layers = !sharp ? [view] : String(sharp.box) === String(WHOLE_PICTURE) ? [sharp] : [view, sharp];
    for (const [name, ends] of Object.entries(parts).filter(([, [from, to]]) => to - from >= 1)) {
      const n = layout.images.length ? layout.images.length + 1 : "";
      const range = ends.map((end) => box[0] + (end / w) * (box[2] - box[0]));
      layout[`xaxis${n}`] = { visible: false, anchor: `y${n}`, range, domain: ends.map((end) => (x + end) / layout.width) };
      layout[`yaxis${n}`] = { visible: false, anchor: `x${n}`, range: [box[3], box[1]], domain: [y + h, y].map((end) => 1 - end / layout.height) };
      for (const { [name]: source, box: [left, top, right, bottom] = WHOLE_PICTURE } of layers) {
        layout.images.push({ source, xref: `x${n}`, yref: `y${n}`, x: left, y: top, sizex: right - left, sizey: bottom - top, sizing: "stretch" });
      }
    }
    frame.node.style.cssText = `left: ${x}px; top: ${y}px; width: ${w}px; --height: ${h}px; --inset: ${filled.left}px; --split: ${split}px`;
    frame.handle.hidden = !view.before;
    frame.before.textContent = frame.before.title = view.before && split > filled.left ? view.beforeCaption : "";
    frame.after.textContent = frame.after.title = frame.glass.ariaLabel = view.caption;
  }

  // Asks Python for what is in sight, at the screen's resolution.
  async sharpen() {
    if (this.waiting || this.zoom === 1 || this.board.frame !== this.board.run.frame) return;
    const sights = this.views.map((_, index) => this.sightOf(index));
    const box = [Math.min, Math.min, Math.max, Math.max].map((widest, k) => between(0, widest(...sights.map(({ box }) => box[k])), 1));
    const wanted = [...box, Math.ceil(Math.max(this.places[0].w, this.places[0].h) * devicePixelRatio)];
    if (String(wanted) === this.asked) return;
    Object.assign(this, { asked: String(wanted), waiting: true });
    const sharp = await this.board.detail(this.title, wanted);
    this.waiting = false;
    if (this.asked) this.sharp = sharp; // else the pictures have changed meanwhile
    this.renderSoon();
  }

  remove() {
    removeEventListener("resize", this.onResize);
    clearTimeout(this.sharpening);
    this.views = null;
    super.remove();
  }
}
