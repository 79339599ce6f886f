// Shows the frame from Streamlit's last run. While a slider is ahead of that run, or the player is
// not at its end, it asks the server for frames instead: one request at a time, and the latest wins.

const PAUSE_MS = 300;
const GAP_MS = 50; // longer than between the frames of a drag
const PING_MS = 2000;
const PING_PATIENCE_MS = 10000;

class Board {
  constructor(root) {
    this.panels = new Map();
    this.turn = 0;
    this.moved = new Map(); // setting → its slider's last announcement
    [this.frames, this.details, this.pings] = [0, 0, 0].map(() => new Line(() => (this.lost = true)));
    this.summary = element("p", { className: "ac-summary", role: "status" });
    this.stop = element("button", { hidden: true, onclick: () => this.halt(!this.halted) });
    this.link = element("a", { hidden: true });
    this.player = new Player(() => this.sync());
    const words = element("div", { className: "ac-words" }, this.summary, this.stop);
    this.caption = element("div", { className: "ac-caption" }, words, this.player.node, this.link);
    this.node = element("div", { className: "ac-board" }, this.caption);
    this.notice = element("p", { className: "ac-queue", role: "status" });
    root.append(this.node, this.notice);

    this.listening = new AbortController();
    const on = (type, handler) => addEventListener(type, handler, { signal: this.listening.signal });
    for (const type of ["ac-slide", "ac-commit"]) on(type, ({ detail }) => detail.group === this.run?.group && this.slide(detail));
    on("ac-restyle", () => this.frame && (this.restyle(), this.show(this.frame)));
    this.pinging = setInterval(() => this.ping(), PING_MS);
  }

  async update(run, send) {
    this.send = send;
    this.newest = run;
    while (!window.Plotly) await new Promise((resolve) => setTimeout(resolve, 20)); // shell.py has asked for it
    if (run !== this.newest || this.listening.signal.aborted) return;
    const before = this.run;
    Object.assign(this, { run, template: run.template, asked: null, lost: false });
    const caughtUp = [...this.moved].filter(([target, { id }]) => id <= run.taken && this.moved.delete(target)).length;
    if (run.settings !== before?.settings && !caughtUp) {
      this.halted = false;
      this.player.toEnd();
    }
    this.restyle();
    this.show(this.request() && this.frame && !run.frame.unfinished ? this.frame : run.frame);
    this.sync();
    if (run.watch) this.frames.open();
    if (!before && run.autoplay && !matchMedia("(prefers-reduced-motion)").matches) setTimeout(() => this.player.play(true), 900);
  }

  restyle() {
    const style = (name) => getComputedStyle(this.node).getPropertyValue(name);
    const size = Math.round(0.87 * parseFloat(style("font-size")));
    this.theme = { text: style("--st-text-color"), grid: "rgba(133,139,150,.25)", paper: "rgba(0,0,0,0)", family: style("--st-font"), size };
  }

  slide(announcement) {
    this.moved.set(announcement.target, announcement);
    this.halted = false;
    this.player.toEnd();
    this.settle();
  }

  // Once every slider is let go and the last frame is in, the script runs only if the page around must change too.
  settle() {
    const released = this.moved.size && [...this.moved.values()].every(({ id }) => id < Infinity);
    const zoomed = [...this.panels.values()].some(({ zoom }) => zoom > 1); // only a run's pictures can be sharpened
    if (released && !this.waiting && (zoomed || !this.needsNoRun)) setTimeout(() => dispatchEvent(new Event("ac-settle")));
  }

  halt(halted) {
    this.halted = halted;
    this.show(this.frame);
    this.sync();
  }

  addressed(request) {
    return { token: this.run.token, board: this.run.board, ...request };
  }

  // What is wanted beyond the last run, or null.
  request() {
    const moved = Object.fromEntries([...this.moved].map(([target, { value }]) => [target, value]));
    const { playhead, explaining } = this.player;
    return this.moved.size || playhead < 1 || explaining || this.run.frame.unfinished ? { moved, playhead, explaining } : null;
  }

  async sync() {
    if (!this.run || this.waiting || this.listening.signal.aborted) return;
    const request = this.request();
    if (!request) {
      if (this.asked) this.frames.ask(this.addressed({ playhead: 1, ping: true })).then(() => this.resume());
      this.waiting = !!this.asked; // downloads follow the playhead, so the server must hear of its return
      this.asked = null;
      if (this.frame && this.frame !== this.run.frame) this.show(this.run.frame);
      return;
    }
    const text = JSON.stringify(request);
    if (text === this.asked && !(this.unfinished && !this.halted)) return;
    Object.assign(this, { waiting: true, asked: text });
    const frame = await this.frames.ask(this.addressed(request));
    Object.assign(this, { unfinished: frame?.unfinished, needsNoRun: frame?.needsNoRun, waiting: false });
    if (text === JSON.stringify(this.request())) this.settle();
    this.sync(); // the server works on the next frame while this one is drawn
    if (frame && this.request()) this.show(frame);
  }

  resume() {
    this.waiting = false;
    this.sync();
  }

  detail(title, wanted) {
    this.detailing = Promise.resolve(this.detailing).then(() => this.details.ask(this.addressed({ title, wanted })));
    return this.detailing;
  }

  // Streamlit reconnects in silence, perhaps to a server that has forgotten this tab. A script run restores it.
  async ping() {
    if (!this.run || this.pinged) return;
    if (this.lost) this.send("wake", true);
    if (!this.run.watch) return;
    this.pinged = true;
    const reply = await this.pings.ask(this.addressed({ ping: true }), PING_PATIENCE_MS);
    this.notice.textContent = reply?.notice ?? ""; // such as a download's place in the queue
    this.pinged = false;
  }

  show(frame) {
    this.frame = frame;
    clearTimeout(this.catchingUp);
    const { panels, summary, ok, unfinished, link } = frame;
    this.summary.textContent = summary;
    this.summary.classList.toggle("ac-warning", !ok);
    this.node.classList.toggle("ac-refused", !panels);
    Object.assign(this.stop, { hidden: !unfinished, textContent: this.halted ? "Continue" : "Stop" });
    Object.assign(this.link, { hidden: !link, ...link });
    this.player.show(frame);
    if (panels) this.arrange(panels);
    if (!panels?.length) return;
    // The main chart comes first, and the others take turns. Slow 3-D scenes, and charts out of sight, wait for a pause.
    const view = (panel) => this.panels.get(panel.title);
    const draw = (panel) => view(panel).draw(panel);
    const [main, ...others] = panels;
    const moved = draw(main);
    const urgent = others.filter((panel) => !view(panel).canWait);
    const drawOthers = () => {
      urgent.forEach(draw);
      this.catchingUp = setTimeout(() => others.forEach(draw), moved ? PAUSE_MS : 0);
    };
    const firstResponse = !this.shownAt || (frame !== this.run.frame && performance.now() - this.shownAt > PAUSE_MS);
    this.shownAt = performance.now();
    if (!firstResponse && urgent.length) draw(urgent[this.turn++ % urgent.length]);
    this.catchingUp = setTimeout(drawOthers, GAP_MS);
  }

  // The caption goes under the first row, where it shows without scrolling.
  arrange(panels) {
    const plan = JSON.stringify(panels.map(({ title, width }) => [title, width]));
    if (plan === this.plan) return;
    this.plan = plan;
    const old = this.panels;
    this.panels = new Map(panels.map(({ title, figure }) => [title, old.get(title) ?? new (figure?.layout.meta?.viewer ? Viewer : Panel)(title, this)]));
    old.forEach((view, title) => this.panels.has(title) || view.remove());
    let filled = 0;
    const firstRow = panels.filter(({ width }) => (filled += width) <= 6).length;
    panels.forEach(({ title, width }, i) => {
      const { node } = this.panels.get(title);
      node.style.setProperty("--span", width);
      if (i < firstRow) this.caption.before(node); // the caption stays put, so its buttons keep the focus
      else this.node.append(node);
    });
  }

  remove() {
    this.listening.abort();
    this.player.seek(1);
    for (const line of [this.frames, this.details, this.pings]) line.close();
    clearInterval(this.pinging);
    clearTimeout(this.catchingUp);
    this.panels.forEach((view) => view.remove());
  }
}

export default function ({ parentElement: root, data, setTriggerValue }) {
  root.board ??= new Board(root);
  root.board.update(JSON.parse(new TextDecoder().decode(data)), setTriggerValue);
  // Streamlit may call this while the component is still on the page.
  return () => setTimeout(() => root.isConnected || root.board.remove());
}
