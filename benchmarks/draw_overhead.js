// The browser's half of draw_overhead.py, evaluated in the instancing page.

(async ({ variant, handles, order, draws, passes }) => {
  const { Player } = await import("./player/player.js");
  const { Stopwatch } = await import("./player/stopwatch.js");
  const inflated = async (name) =>
    new Response((await fetch(name)).body.pipeThrough(new DecompressionStream("deflate")));
  const program = await (await inflated("program.bin")).json();
  const player = new Player(program, await (await inflated("data.bin")).arrayBuffer());
  await player.connect();

  const { calls, device: { gpu } } = player;
  const [view, pipeline, corners, quads] = handles.map((handle) => calls.get(handle));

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

  const stopwatch = new Stopwatch(calls, 0, true);
  const arms = [bare, async () => Number((await stopwatch.sample(variant, passes))[0]), bare];
  const times = [];
  for (const arm of order) times.push(await arms[arm]());
  await player.device.raiseErrors();
  return [player.device.identity.name, times];
});
