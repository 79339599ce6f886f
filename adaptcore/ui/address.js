// Keeps the address and the server in step. Each change is one entry in the history.
// A slider's release waits in the browser until the page needs a script run, or the visitor touches anything else.
// Streamlit's own writing would add an entry on arrival, and could overwrite one that Back had just reached.

const DOWNLOAD = '[data-testid="stDownloadButton"] button';
const TOUCHES = ["pointerdown", "keydown", "click", "input", "drop"];

class Address {
  constructor() {
    this.sent = { id: 0 };
    this.listening = new AbortController();
    const on = (type, handler) => addEventListener(type, handler, { capture: true, signal: this.listening.signal });
    on("ac-commit", ({ detail }) => this.here && this.commit(detail));
    on("popstate", () => this.here && this.send(Date.now(), null));
    on("ac-settle", () => this.flush());
    for (const type of TOUCHES) on(type, ({ target }) => target.closest?.(".ac-slider") || this.flush());
    on("click", (event) => this.holdDownload(event));
  }

  get here() {
    return location.pathname.endsWith(`/${this.run.page}`);
  }

  get ahead() {
    return this.sent.id > this.run.taken;
  }

  update(run, setState) {
    const before = this.run;
    Object.assign(this, { run, setState });
    if (!this.here) return;
    // A new session, after a restart or a long break, knows only the address at which this tab arrived.
    // And Back may have been pressed again while this page was opening.
    const missed = [...new URLSearchParams(location.search)].some(([name, value]) => run.arrivedBy[name] !== value);
    if (before ? run.session !== before.session : missed) return this.send(Date.now(), null);
    if (this.ahead || run.query === null || `?${run.query}` === location.search) return;
    const { changes } = this.sent;
    const slid = Object.keys(changes ?? {}).map((target) => target.split(".")[0]);
    const now = new URLSearchParams(location.search);
    const alsoByWidget = changes && [...new URLSearchParams(run.query)].some(([name, value]) => !slid.includes(name) && now.get(name) !== value);
    const byWidget = before?.taken === run.taken || alsoByWidget;
    history[byWidget ? "pushState" : "replaceState"]({}, "", `?${run.query}`);
  }

  commit({ target, value, id }) {
    const query = new URLSearchParams(location.search);
    const [name, index = 0] = target.split(".");
    if (query.has(name)) query.set(name, query.get(name).split(",").with(index, value));
    history.pushState({}, "", `?${query}`.replaceAll("%2C", ","));
    const earlier = this.ahead ? this.sent.changes : {};
    this.note(id, earlier && { ...earlier, [target]: value });
  }

  // Without `changes`, the server takes the whole address.
  note(id, changes) {
    this.sent = { id, changes, query: location.search.slice(1) };
    this.unsent = true;
  }

  flush() {
    if (this.unsent) this.setState("sent", this.sent);
    this.unsent = false;
  }

  send(id, changes) {
    this.note(id, changes);
    this.flush();
  }

  // A download button that a script run is about to replace would give the earlier result. Press its successor.
  holdDownload(event) {
    const stale = (button) => this.ahead || button.closest('[data-stale="true"]');
    const pressed = event.target.closest?.(DOWNLOAD);
    if (!pressed || !stale(pressed)) return;
    event.stopPropagation();
    const stem = ({ textContent }) => textContent.match(/^\D*\d+|.*/)[0]; // a new verdict changes what follows the number
    const retry = () => {
      const button = [...document.querySelectorAll(DOWNLOAD)].find((other) => stem(other) === stem(pressed));
      if (this.listening.signal.aborted || !button) return;
      if (stale(button)) setTimeout(retry, 100);
      else button.click();
    };
    retry();
  }
}

export default function ({ parentElement: root, data, setStateValue }) {
  (root.address ??= new Address()).update(data, setStateValue);
  // Streamlit may call this while the component is still on the page.
  return () => setTimeout(() => root.isConnected || root.address.listening.abort());
}
