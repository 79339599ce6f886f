// Shows the frame from Streamlit's last run. While a slider is ahead of that run, or the player is
// not at its end, it asks the server for frames instead: one request at a time, and the latest wins.

const PLAY_SECONDS = 7;
const PAUSE_MS = 300;
const KEY_GAP_MS = 100; // longer than between the repeats of a held key
const LONGEST_HOLD_MS = 400;
const MOVING_KEYS = /^(Arrow|Page|Home|End)/;
const ARROW_STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

// The value that this key is about to give a slider.
function afterKey(input, { key, shiftKey }) {
  const copy = input.cloneNode();
  copy.value = input.value;
  copy.stepUp(shiftKey ? 0 : (ARROW_STEPS[key] ?? 0));
  return copy.value;
}

class Board {
  constructor(root) {
    this.panels = new Map();
    this.touched = new Map(); // widget key → the state of a slider under the hand
    this.playhead = 1;
    this.summary = element("p", { className: "ac-summary", role: "status" });
    this.button = element("button", { textContent: "▶ Play", onclick: () => this.play(!this.playing) });
    this.scrubber = element("input", { type: "range", min: 0, max: 1, step: 0.005, value: 1, ariaLabel: "Position in the run" });
    this.scrubber.oninput = () => this.seek(+this.scrubber.value, false);
    this.clock = element("output");
    this.player = element("div", { className: "ac-player" }, this.button, this.scrubber, this.clock);
    this.caption = element("div", { className: "ac-caption" }, this.summary, this.player);
    this.node = element("div", { className: "ac-board" }, this.caption);
    root.append(this.node);

    this.listening = new AbortController();
    const on = (type, handler) => addEventListener(type, handler, { capture: true, signal: this.listening.signal });
    on("pointerdown", (event) => this.touch(event));
    on("keydown", (event) => this.touch(event));
    for (const type of ["pointerup", "pointercancel"]) on(type, () => this.touched.forEach((slider) => (slider.held = false)));
  }

  async update(run, send) {
    this.send = send;
    this.newest = run;
    while (!window.Plotly) await new Promise((resolve) => setTimeout(resolve, 20)); // shell.py has asked for it
    if (run !== this.newest) return;
    if (this.listening.signal.aborted) return;
    const style = (name) => getComputedStyle(this.node).getPropertyValue(`--st-${name}`);
    this.theme = { text: style("text-color"), grid: "rgba(133,139,150,.25)", paper: "rgba(0,0,0,0)", family: style("font"), size: 13 };
    const first = !this.run;
    if (run.frame.summary !== this.run?.frame.summary || run.frame.clock !== this.run?.frame.clock) this.seek(1, false);
    Object.assign(this, { run, template: run.template, asked: null });
    this.show(this.request() && this.frame ? this.frame : run.frame);
    this.connect();
    this.sync();
    if (first && run.autoplay && !matchMedia("(prefers-reduced-motion)").matches) setTimeout(() => this.play(true), 900);
  }

  touch(event) {
    const key = Object.keys(this.run?.sliders ?? {}).find((key) => event.target.closest?.(`.st-key-${key}`));
    const input = key && document.querySelector(`.st-key-${key} input[type=range]`);
    const [held, keyed] = [event.type === "pointerdown", input && MOVING_KEYS.test(event.key)];
    if (!keyed) this.letRun();
    if (!input || !(held || keyed)) return;
    const slider = { start: input.value, ...this.touched.get(key), input, held, at: performance.now() };
    this.touched.set(key, slider);
    this.seek(1, false);
    if (keyed) {
      this.holdRun(slider.at);
      slider.coming = afterKey(input, event); // the server works while Streamlit moves the slider
      this.sync();
    }
    setTimeout(() => {
      this.touched.forEach((slider) => (slider.coming = null));
      this.sync();
    });
  }

  holdRun(since) {
    this.endHold ??= holdReruns();
    clearInterval(this.holding);
    this.holding = setInterval(() => {
      const drawing = this.waiting || performance.now() - this.shownAt < KEY_GAP_MS;
      if (!drawing || performance.now() - since > LONGEST_HOLD_MS) this.letRun();
    }, KEY_GAP_MS);
  }

  letRun() {
    clearInterval(this.holding);
    this.endHold?.();
    this.endHold = null;
  }

  play(playing) {
    this.seek(playing && this.playhead === 1 ? 0 : this.playhead, playing);
  }

  seek(playhead, playing) {
    this.playhead = this.scrubber.value = Math.min(playhead, 1);
    this.playing = playing && playhead < 1;
    this.movedAt = performance.now();
    this.button.textContent = this.playing ? "❚❚ Pause" : "▶ Play";
    this.tickSoon();
  }

  tickSoon() {
    this.ticking ??= requestAnimationFrame(() => {
      this.ticking = null;
      if (!this.run) return;
      if (this.playing) this.seek(this.playhead + (performance.now() - this.movedAt) / 1000 / PLAY_SECONDS, true);
      this.sync();
      if (this.touched.size && !this.listening.signal.aborted) this.tickSoon();
    });
  }

  // What is wanted beyond the last run, or null.
  request() {
    const values = {};
    for (const [key, slider] of this.touched) {
      const [name, value] = this.run.sliders[key] ?? [];
      const now = slider.coming ?? slider.input.value;
      if (now !== slider.start) slider.start = null;
      // The input rounds to its step, and a link's value may lie between two.
      const ahead = name && slider.input.isConnected && Math.abs(now - value) > 0.501 * slider.input.step;
      if (ahead && slider.start === null) values[name] = +now;
      else if (!slider.held && performance.now() - slider.at > 500) this.touched.delete(key);
    }
    const playhead = Math.round(this.playhead * 200) / 200;
    return Object.keys(values).length || playhead < 1 ? JSON.stringify({ token: this.run.token, values, playhead }) : null;
  }

  async sync() {
    if (this.listening.signal.aborted) return;
    const request = this.request();
    if (!request) {
      this.asked = null;
      if (this.frame !== this.run.frame) this.show(this.run.frame);
    } else if (!this.waiting && request !== this.asked) {
      this.waiting = true;
      this.asked = request;
      const frame = await this.ask(request);
      this.waiting = false;
      this.sync(); // the server works on the next frame while this one is drawn
      if (frame && this.request()) this.show(frame);
    }
  }

  connect() {
    if (this.socket?.readyState <= WebSocket.OPEN) return;
    this.socket = new WebSocket(new URL("live/frames", location.href.replace(/^http/, "ws")));
  }

  // Gives null if the socket fails. The run that follows the release draws the result anyway.
  ask(request) {
    this.connect();
    return new Promise((resolve) => {
      const send = () => this.socket.send(request);
      Object.assign(this.socket, { onopen: send, onclose: () => resolve(null), onmessage: ({ data }) => resolve(JSON.parse(data)) });
      if (this.socket.readyState === WebSocket.OPEN) send();
    });
  }

  show(frame) {
    this.frame = frame;
    clearTimeout(this.catchingUp);
    const { panels, summary, ok, clock } = frame;
    this.summary.textContent = summary;
    this.summary.classList.toggle("ac-warning", !ok);
    this.node.classList.toggle("ac-refused", !panels);
    this.player.hidden = !clock;
    this.clock.textContent = clock;
    if (!panels) return;
    this.arrange(panels);
    // The main chart comes first. Slow 3-D scenes, and charts that are out of sight, wait for a pause.
    const view = (panel) => this.panels.get(panel.title);
    const draw = (panel) => view(panel).draw(panel);
    const [main, ...others] = panels;
    const moved = draw(main);
    const drawOthers = () => {
      others.filter((panel) => !view(panel).canWait).forEach(draw);
      this.catchingUp = setTimeout(() => others.forEach(draw), moved ? PAUSE_MS : 0);
    };
    const firstResponse = !this.shownAt || (frame !== this.run.frame && performance.now() - this.shownAt > PAUSE_MS);
    this.shownAt = performance.now();
    if (firstResponse) this.catchingUp = setTimeout(drawOthers, 40);
    else drawOthers();
  }

  // The caption goes under the first row, where it shows without scrolling.
  arrange(panels) {
    const plan = JSON.stringify(panels.map(({ title, width }) => [title, width]));
    if (plan === this.plan) return;
    this.plan = plan;
    const old = this.panels;
    this.panels = new Map(panels.map(({ title }) => [title, old.get(title) ?? new Panel(title, this)]));
    old.forEach((view, title) => this.panels.has(title) || view.remove());
    let filled = 0;
    const nodes = panels.map(({ title, width }) => {
      const { node } = this.panels.get(title);
      node.style.setProperty("--span", width);
      return node;
    });
    nodes.splice(panels.filter(({ width }) => (filled += width) <= 6).length, 0, this.caption);
    this.node.replaceChildren(...nodes);
  }

  remove() {
    this.listening.abort();
    this.letRun();
    this.socket?.close();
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
