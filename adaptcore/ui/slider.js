// A slider with a box for a typed value. Streamlit's own reports only on release, and has neither box nor log scale.
// It announces "ac-slide" at every move, for the board, and "ac-commit" once the hand has let go, for the address.

const KEY_PAUSE_MS = 200; // longer than between the repeats of a held key

function mount(root) {
  root.innerHTML = `<div class="ac-slider">
    <span></span><button type="button" aria-expanded="false">?</button><input type="number" required>
    <input type="range"><small hidden></small></div>`;
  const [label, ask, box, range, help] = root.firstChild.children;
  const slider = { label, ask, box, range, help, id: 0 };
  const announce = (type, value) => {
    const { group, target } = slider.data;
    dispatchEvent(new CustomEvent(type, { detail: { group, target, value, id: slider.id } }));
  };
  const slide = (value) => {
    slider.id = Infinity; // ahead of every script run
    show(slider, value);
    announce("ac-slide", value);
  };
  const commit = () => {
    clearTimeout(slider.pause);
    if (slider.id !== Infinity) return;
    slider.id = Date.now();
    announce("ac-commit", +range.ariaValueText);
  };
  range.oninput = () => slide(slider.data.stops?.[range.value] ?? +range.value);
  range.onkeydown = () => (slider.keyed = true);
  range.onchange = () => {
    clearTimeout(slider.pause);
    slider.pause = setTimeout(commit, slider.keyed ? KEY_PAUSE_MS : 0);
    slider.keyed = false;
  };
  // A drag that ends where it began fires no "change".
  range.onpointerup = range.onpointercancel = () => setTimeout(commit);
  range.onblur = commit;
  box.onchange = () => {
    if (!box.reportValidity()) return;
    slide(box.valueAsNumber);
    commit();
  };
  box.onblur = () => (box.value = range.ariaValueText);
  ask.onclick = () => (ask.ariaExpanded = !(help.hidden = !help.hidden));
  return slider;
}

function show({ range, box, data: { stops } }, value) {
  const gaps = stops?.map((stop) => Math.abs(stop - value));
  range.value = stops ? gaps.indexOf(Math.min(...gaps)) : value;
  range.ariaValueText = box.value = value;
}

export default function ({ parentElement: root, data }) {
  const slider = (root.slider ??= mount(root));
  const { label, low, high, step, whole, stops, value, taken } = (slider.data = data);
  slider.label.textContent = slider.range.ariaLabel = label;
  slider.help.textContent = slider.ask.title = data.help;
  slider.ask.ariaLabel = `Explain ${label}`;
  Object.assign(slider.box, { min: low, max: high, step: whole ? 1 : "any", ariaLabel: `Type ${label}` });
  Object.assign(slider.range, stops ? { min: 0, max: stops.length - 1, step: 1 } : { min: low, max: high, step });
  if (slider.id <= taken && slider.range.ariaValueText !== String(value)) show(slider, value);
}
