const ACTIONS = {
  "Compare with the CPU": "near first",
  "Reverse the order": "far first",
  "Break the depth test": "no depth test",
};

function outcomeOf(rows) {
  const beyond = rows.filter(([, observed, limit]) => limit !== null && !(observed <= limit));
  if (!beyond.length) return "objects, UV, depth and colour all agree with the CPU";
  const [name, observed] = beyond[0];
  return `it differs from the CPU (${name}: ${Number(observed.toPrecision(5))})`;
}

export default function (page) {
  const [expected, colours, band, samples, [uvLimit, depthLimit]] = [
    "auxiliary",
    "colour",
    "band",
    "colour_samples",
    "limits",
  ].map((name) => page.asset(name).data);
  const [colour, uv, depth, map] = [
    "Colour",
    "UV in red and green, object in blue",
    "Raw depth",
    "Band in grey, wrong objects in red",
  ].map(page.picture);
  const statistics = page.table("Against the CPU. The band is the pixels near an edge.");
  const pixels = [...band.keys()];
  const interior = pixels.filter((p) => !band[p] && expected[4 * p + 3]);
  const texel = (data, p, from = 0, to = 4) => data.subarray(4 * p + from, 4 * p + to);
  const largest = (error) => Math.max(...interior.map(error));

  async function draw(name) {
    const { reads } = await page.play(name);
    const [rgba, aux, z] = [reads.colour.data, reads.auxiliary.data, reads.depth.data];
    const wrongId = (p) => aux[4 * p + 3] !== expected[4 * p + 3];
    const wrongColour = (p) => page.difference(texel(rgba, p), texel(colours, p)) > 1;
    const uvError = (p) => page.difference(texel(aux, p, 0, 2), texel(expected, p, 0, 2));
    const paint = (picture, unit) =>
      picture.show({
        data: pixels.flatMap(unit).map((value) => 255 * value),
        shape: [...reads.colour.shape.slice(0, 2), 3],
      });

    colour.show(reads.colour);
    paint(uv, (p) => [aux[4 * p], aux[4 * p + 1], aux[4 * p + 3] / 2]);
    paint(depth, (p) => Array(3).fill(z[p]));
    paint(map, (p) => wrongId(p) ? [1, 0, 0] : Array(3).fill(0.4 * band[p]));
    const rows = [
      ["wrong objects outside the band", pixels.filter((p) => !band[p] && wrongId(p)).length, 0],
      ["largest UV error", largest(uvError), uvLimit],
      ["largest depth error", largest((p) => Math.abs(z[p] - expected[4 * p + 2])), depthLimit],
      ["wrong colour samples", pixels.filter((p) => samples[p] && wrongColour(p)).length, 0],
      ["wrong objects in the band", pixels.filter((p) => band[p] && wrongId(p)).length, null],
    ];
    statistics.show([name, "observed", "limit"], rows);
    page.log(`Drawn with “${name}”: ${outcomeOf(rows)}.`);
  }

  for (const [label, name] of Object.entries(ACTIONS)) page.button(label, () => draw(name));
  page.ready(() => draw("near first"));
}
