const BUGS = [
  "none",
  "inverse_omitted",
  "order_reversed",
  "weights_exchanged",
  "palette_transposed",
];

export default function (page) {
  const [edges, camera, formula] = ["edges", "camera", "radii"].map((name) => page.asset(name));
  const [poses, rings] = formula.shape;
  const step = 180 / (poses - 1);
  const wireframe = page.plot("The cylinder, skinned on the GPU");
  const profile = page.plot("Radius against height");
  const pinch = page.text("Middle ring");

  async function draw() {
    const pose = twist.valueAsNumber / step;
    page.write("slots", page.asset(`${bug.value}_slots`).data);
    page.write("palette", row(page.asset(`${bug.value}_palettes`), pose));
    const { posed } = (await page.play("twist")).reads;
    const spokes = posed.shape[0] / rings;
    const middle = (rings - 1) / 2;

    const pairs = range(edges.shape[0]).map((edge) => [...row(edges, edge)]);
    const inMiddle = (pair) => pair.every((vertex) => Math.floor(vertex / spokes) === middle);
    const segments = (chosen) => chosen.map((pair) => pair.map((vertex) => row(posed, vertex)));
    const top = bug.value === "inverse_omitted" ? 4.4 : 2.4;
    const dashes = range(12).map((i) => [0, 0.5].map((t) => [0, 0, (i + t) * top / 10 - 0.4]));
    wireframe.show({
      series: [
        strokes("edges", segments(pairs)),
        strokes("middle ring", segments(pairs.filter(inMiddle))),
        strokes("axis", dashes),
      ],
      xRange: [-(top + 0.5) / 2, (top + 0.5) / 2],
      yRange: [-0.5, top],
      square: true,
    });

    const firsts = range(rings).map((ring) => row(posed, ring * spokes));
    const radii = firsts.map(([x, y]) => Math.hypot(x, y));
    profile.show({
      series: [
        { label: "formula", x: range(rings).map((ring) => ring / middle), y: row(formula, pose) },
        { label: "GPU", x: firsts.map(([, , z]) => z), y: radii, dots: true },
      ],
      xLabel: "height",
      yLabel: "radius",
      yRange: [0, 1.1],
    });
    pinch.show(`radius ${radii[middle].toFixed(4)} at height ${firsts[middle][2].toFixed(2)}`);
  }

  function strokes(label, segments) {
    const [x, y] = [0, 1].map((axis) => {
      const project = (point) => row(camera, axis).reduce((sum, c, i) => sum + c * point[i], 0);
      return segments.flatMap((ends) => [...ends.map(project), NaN]);
    });
    return { label, x, y };
  }

  const twist = page.slider("Twist (degrees)", { min: 0, max: 180, step, value: 90 }, draw);
  const bug = page.select("Planted bug", BUGS, draw);
  page.ready(draw);
}

function range(count) {
  return [...Array(count).keys()];
}

function row({ data, shape: [rows] }, index) {
  const width = data.length / rows;
  return data.subarray(index * width, (index + 1) * width);
}
