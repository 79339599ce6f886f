// Redraws a chart in which only the scatter traces' points and text, the pictures and the axes' ranges have changed.
// Plotly's public updates check every attribute again, which takes five times as long as the drawing.

const AXES = ["xaxis", "yaxis"];

function withoutMovingParts({ data, layout }) {
  const traces = data.map((trace) => (trace.type === "scatter" ? { ...trace, x: 0, y: 0, text: 0 } : trace));
  const axes = Object.fromEntries(AXES.map((name) => [name, { ...layout[name], range: 0 }]));
  return [traces, { ...layout, ...axes, images: layout.images?.map((image) => ({ ...image, source: 0 })) }];
}

function rescaledAxes(before, now) {
  return AXES.filter((name) => String(now.layout[name]?.range) !== String(before.layout[name]?.range));
}

function unpack({ bdata, dtype }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new { f4: Float32Array, f8: Float64Array }[dtype](bytes.buffer);
}

// The two steps of Plotly.animate that remain are each trace's `calc`, here, and then `plot`.
function movePoints(chart, before, now) {
  const print = ({ x, y, text }) => x.bdata + y.bdata + text;
  const moved = [...now.keys()].filter((i) => now[i].type === "scatter" && print(now[i]) !== print(before[i]));
  for (const i of moved) {
    const { x, y, text } = now[i];
    const points = { x: unpack(x), y: unpack(y), ...(text && { text }) };
    Object.assign(chart.data[i], points);
    const trace = Object.assign(chart._fullData[i], points, { _length: points.x.length });
    if (trace.visible !== true) continue; // hidden through the legend
    chart.calcdata[i] = trace._module.calc(chart, trace);
    Object.assign(chart.calcdata[i][0], { t: {}, trace });
  }
  return moved;
}

function plotPoints(chart, moved, now) {
  // Traces of other types too, because `plot` removes a layer that holds none of those it is given.
  const shown = moved.filter((i) => chart._fullData[i].visible === true);
  const drawn = [...now.keys()].filter((i) => now[i].type !== "scatter" || shown.includes(i));
  if (shown.length) chart._fullData[shown[0]]._module.basePlotModule.plot(chart, drawn, { duration: 0 });
}

function swapPictures(chart, before = [], now = []) {
  const swapped = [...now.keys()].filter((i) => now[i].source !== before[i].source);
  for (const i of swapped) {
    const node = chart.querySelectorAll(".imagelayer image")[i];
    node.setAttributeNS("http://www.w3.org/1999/xlink", "href", now[i].source);
    node._imgSrc = chart.layout.images[i].source = chart._fullLayout.images[i].source = now[i].source; // Plotly's notes
  }
  return swapped.length;
}

// Returns whether anything changed.
function redraw(chart, before, now) {
  const moved = movePoints(chart, before.data, now.data);
  const rescaled = rescaledAxes(before, now);
  // Given nothing but ranges, `relayout` skips the checks too, and plots every trace.
  if (rescaled.length) Plotly.relayout(chart, Object.fromEntries(rescaled.map((name) => [`${name}.range`, [...now.layout[name].range]])));
  else plotPoints(chart, moved, now.data);
  return moved.length + rescaled.length + swapPictures(chart, before.layout.images, now.layout.images) > 0;
}
