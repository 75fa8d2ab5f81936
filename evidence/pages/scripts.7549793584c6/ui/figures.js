// Pictures, plots, tables and texts. Whatever they are given stays text.

const PALETTE = ["#3b82c4", "#e07b28", "#3a9d5d", "#c2477f", "#8b6bd1", "#8a8f98"];

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function addFigure(parent, caption, content, className = "") {
  const figure = element("figure", { className }, element("figcaption", {}, caption), content);
  figure.setAttribute("aria-label", caption);
  parent.append(figure);
  return figure;
}

/** Room for figures that a reader can unfold. */
export function folded(parent, caption) {
  const inside = element("div", { className: "figures" });
  parent.append(element("details", {}, element("summary", {}, caption), inside));
  return inside;
}

/** A figure stays hidden until it has something to show. */
function showable(parent, caption, content, className, fill) {
  const figure = addFigure(parent, caption, content, className);
  figure.hidden = true;
  return {
    element: figure,
    show(...values) {
      fill(...values);
      figure.hidden = false;
    },
  };
}

export function text(parent, caption) {
  const paragraph = element("p");
  return showable(parent, caption, paragraph, "wide", (value) => paragraph.textContent = value);
}

export function table(parent, caption) {
  const grid = element("table");
  const line = (tag, cells) => element("tr", {}, ...cells.map((c) => element(tag, {}, brief(c))));
  return showable(parent, caption, grid, "wide", (header, rows) => {
    grid.replaceChildren(line("th", header), ...rows.map((row) => line("td", [...row])));
  });
}

export function picture(parent, caption) {
  const canvas = element("canvas", { className: "picture" });
  return showable(parent, caption, canvas, "", ({ data, shape }, display = "codes") => {
    const [height, width, channels = 1] = shape;
    const image = new ImageData(width, height);
    for (let pixel = 0; pixel < width * height; pixel++) {
      for (let channel = 0; channel < 3; channel++) {
        const value = data[pixel * channels + Math.min(channel, channels - 1)];
        image.data[4 * pixel + channel] = CODES[display](value);
      }
      image.data[4 * pixel + 3] = 255;
    }
    Object.assign(canvas, { width, height });
    // Kept in main memory, so that it shows whatever becomes of the GPU.
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  });
}

const CODES = {
  codes: (value) => value,
  linear: (c) => 255 * (c <= 0.0031308 ? 12.92 * c : 1.055 * c ** (1 / 2.4) - 0.055),
  radiance: (light) => CODES.linear(light / (1 + light)),
};

export function plot(parent, caption) {
  const frame = svg("svg", { role: "img" });
  return showable(parent, caption, frame, "", (chart) => {
    const { series, xLabel = "", yLabel = "", square = false } = chart;
    const isPhone = matchMedia("(width < 30rem)").matches;
    const [left, top, width, height] = [64, 24, square || isPhone ? 260 : 340, 260];
    const [x0, x1] = chart.xRange ?? extent(series.map(({ x }) => x));
    const [y0, y1] = chart.yRange ?? extent(series.map(({ y }) => y));
    const lines = series.map(({ x, y, dots, dashed }, index) => {
      let path = "";
      for (let i = 0, pen = "M"; i < x.length; i++) {
        const point = [width * (x[i] - x0) / (x1 - x0), height * (y1 - y[i]) / (y1 - y0)];
        const drawn = point.every(Number.isFinite);
        if (drawn) path += `${pen}${point.map((v) => v.toFixed(1))}${dots ? "h0" : ""}`;
        pen = drawn && !dots ? "L" : "M";
      }
      const stroke = {
        stroke: colour(series, index),
        "stroke-width": dots ? Math.max(dots, 5) : 1.5,
        "stroke-dasharray": dashed ? "4 6" : "none",
      };
      return svg("path", { d: path, fill: "none", "stroke-linecap": "round", ...stroke });
    });
    const label = (x, y, anchor, ...words) =>
      svg("text", { x, y, "text-anchor": anchor }, ...words);
    const legend = series.map(({ label }, index) =>
      svg("tspan", { fill: colour(series, index) }, label ? `${label}\u2003` : "")
    );
    frame.setAttribute("viewBox", `0 0 ${left + width + 8} ${top + height + 22}`);
    frame.setAttribute("width", left + width + 8);
    frame.replaceChildren(
      svg("rect", { x: left, y: top, width, height, fill: "none", stroke: "var(--line)" }),
      svg("svg", { x: left, y: top, width, height }, ...lines),
      label(left, 14, "start", ...legend),
      label(left - 4, top + 10, "end", brief(y1, 3)),
      label(left - 4, top + height, "end", brief(y0, 3)),
      svg(
        "g",
        { transform: `translate(${left - 10} ${top + height / 2}) rotate(-90)` },
        label(0, 0, "middle", yLabel),
      ),
      label(left, top + height + 16, "start", brief(x0, 3)),
      label(left + width / 2, top + height + 16, "middle", xLabel),
      label(left + width, top + height + 16, "end", brief(x1, 3)),
    );
  });
}

function colour(series, index) {
  return PALETTE[(series[index].colour ?? index) % PALETTE.length];
}

function extent(lists) {
  const values = lists.flatMap((list) => [...list]).filter(Number.isFinite);
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return low < high ? [low, high] : [(values[0] ?? 0) - 1, (values[0] ?? 0) + 1];
}

export function brief(value, digits = 5) {
  const plain = typeof value !== "number" || Number.isSafeInteger(value);
  if (plain) return String(value ?? "–");
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}
