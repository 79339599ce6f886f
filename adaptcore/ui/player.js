// Play, Step and the bar between them. `playhead` runs from 0 to 1.

const PLAY_SECONDS = 7;
const POSITIONS = 200;

class Player {
  constructor(onMove) {
    Object.assign(this, { onMove, playhead: 1, explaining: false });
    this.button = element("button", { textContent: "▶ Play", onclick: () => this.play(!this.playing) });
    this.stepper = element("button", { textContent: "Step", title: "Show the next update, with its numbers", onclick: () => this.step() });
    this.bar = element("input", { type: "range", min: 0, max: 1, step: 1 / POSITIONS, value: 1, ariaLabel: "Position in the run" });
    this.bar.oninput = () => this.seek(+this.bar.value);
    this.clock = element("output");
    this.node = element("div", { className: "ac-player" }, this.button, this.stepper, this.bar, this.clock);
  }

  show({ clock, frames }) {
    this.node.hidden = !clock;
    this.clock.textContent = clock;
    this.last = Math.max(1, frames - 1);
  }

  play(playing) {
    this.explaining = false;
    const [from, began] = [this.playhead < 1 ? this.playhead : 0, performance.now()];
    const tick = () => {
      const reached = from + (performance.now() - began) / 1000 / PLAY_SECONDS;
      this.seek(Math.min(1, Math.round(reached * POSITIONS) / POSITIONS), reached < 1 && requestAnimationFrame(tick));
    };
    if (playing) tick();
    else this.seek(this.playhead);
  }

  step() {
    this.explaining = true;
    const next = Math.round(this.playhead * this.last) + 1;
    this.seek(next > this.last ? 0 : next / this.last);
  }

  toEnd() {
    this.explaining = false;
    this.seek(1);
  }

  seek(playhead, playing = false) {
    cancelAnimationFrame(this.playing);
    this.playhead = this.bar.value = playhead;
    this.playing = playing;
    this.button.textContent = playing ? "❚❚ Pause" : "▶ Play";
    this.onMove();
  }
}
