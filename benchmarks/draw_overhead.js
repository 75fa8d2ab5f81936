// The browser's half of draw_overhead.py, evaluated in the instancing page.

(async ({ variant, order, draws, passes }) => {
  const { Player } = await import("./player.js");
  const { Stopwatch } = await import("./stopwatch.js");
  const plan = await (await fetch("plan.json")).json();
  const inflated = (await fetch("data.bin")).body.pipeThrough(new DecompressionStream("deflate"));
  const player = new Player(plan, await new Response(inflated).arrayBuffer());
  await player.connect();

  const { resources, device: { gpu } } = player;
  const [{ colours, draws: [declared] }] = variant.body;
  const view = resources.get(colours[0].texture).createView();
  const pipeline = resources.get(declared.pipeline);
  const [corners, quads] = declared.vertices.map((name) => resources.get(name));

  async function bare() {
    gpu.queue.submit([gpu.createCommandEncoder().finish()]);
    await gpu.queue.onSubmittedWorkDone();
    const start = performance.now();
    const encoder = gpu.createCommandEncoder();
    const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
    for (let repeat = 0; repeat < passes; repeat++) {
      const pass = encoder.beginRenderPass({ colorAttachments });
      pass.setPipeline(pipeline);
      pass.setVertexBuffer(0, corners);
      pass.setVertexBuffer(1, quads);
      for (let first = 0; first < draws; first++) pass.draw(6, 1, 0, first);
      pass.end();
    }
    gpu.queue.submit([encoder.finish()]);
    const taken = performance.now() - start;
    await gpu.queue.onSubmittedWorkDone();
    return 1000 * Math.round(1000 * taken);
  }

  const stopwatch = new Stopwatch(resources, variant, 0, true);
  const arms = [bare, async () => Number((await stopwatch.sample(passes))[0]), bare];
  const times = [];
  for (const arm of order) times.push(await arms[arm]());
  await player.device.raiseErrors();
  return [player.device.identity.name, times];
});
