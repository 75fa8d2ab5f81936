const SCHEDULERS = ["tuned_queue", "article_queue", "scan", "megakernel", "refill"];

export default function (page) {
  const scheduler = page.select("Scheduler", SCHEDULERS, draw);
  const faulty = page.checkbox("Plant a bug in the tuned queue: slot as id", draw, {
    enabledIf: () => scheduler.value === "tuned_queue",
  });
  const picture = page.picture("Mirror scene");
  const checksum = page.text("Checksum of all rays");

  async function draw() {
    const planted = faulty.checked && scheduler.value === "tuned_queue";
    const { image, checksums } = (await page.play(planted ? "slot_as_id" : scheduler.value)).reads;
    // The fourth channel counts reflections.
    const data = image.data.filter((_, index) => index % 4 < 3);
    picture.show({ data, shape: [image.shape[0], image.shape[1], 3] }, "linear");
    const words = Array.from(checksums.data.slice(0, 2));
    const digits = words.map((word) => word.toString(16).padStart(8, "0")).join("");
    checksum.show(digits);
    page.log(
      `Drawn by ${scheduler.value}${planted ? ", with the planted bug" : ""}: checksum ${digits}.`,
    );
  }

  page.ready(draw);
}
