// The Mistakes page of classifiers and detectors, on real studies and on made-up reviews of sizes
// that would take long to train.
import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Lab, unzip } from "./lab.js";

const lab = new Lab();
let page, classifierUrl;
const errors = [];

const card = (heading) =>
  page.locator("section", { has: page.getByRole("heading", { name: heading }) });
const pageWidth = () => page.evaluate(() => document.documentElement.scrollWidth);
const waitForPicture = () =>
  page.waitForFunction(() => document.querySelector(".pictures img")?.naturalWidth > 0);

async function showStudy(problem, data, ...more) {
  const flags = [`--problem=${problem}`, `--out=${problem}`, "--evaluations=1", "--seed=1"];
  await lab.start(["search", data, ...flags, ...more, "--workers=1"]).finish();
  return lab.start(["show", problem]).url();
}

/** Opens the classifier's page with another review in place of its own. */
async function openReview(review) {
  await page.route("**/review?*", (route) => route.fulfill({ json: review }));
  await page.goto("about:blank");
  await page.goto(`${classifierUrl}/#/mistakes`);
}

/** Every third class is taken for the next one, and the last of them most often. */
function confusionOf(count) {
  const classes = Array.from({ length: count }, (_, i) => `<b>sign</b> ${i}`);
  const counts = classes.map((_, truth) =>
    classes.map((_, guess) => {
      if (guess === truth) return 500;
      return truth % 3 === 0 && guess === truth + 1 ? guess : 0;
    }),
  );
  const patches = counts
    .flatMap((row, truth) => (row[truth + 1] > 0 ? { truth, guess: truth + 1 } : []))
    .map((pair, index) => ({ ...pair, index, file: `${index}.png`, score: 0.9 }));
  return { kind: "confusion", classes, counts, wrong: { total: 1000, patches } };
}

before(async () => {
  await lab.start(["render", "patches", "--patches=600"]).finish();
  classifierUrl = await showStudy("image_classifier", "patches");
  page = await lab.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
});
afterEach(async () => {
  await page.unrouteAll();
  assert.deepEqual(errors.splice(0), []);
});
after(() => lab.close());

test("an image classifier's matrix has the counts of its review", async () => {
  await page.goto(classifierUrl);
  const answer = page.waitForResponse("**/review?limit=1e9");
  await page.getByRole("link", { name: "Mistakes" }).click();
  const { classes, counts } = await (await answer).json();
  await page.locator(".confusion").waitFor();
  assert.deepEqual(await page.locator(".confusion tbody th").allInnerTexts(), classes);
  const cells = await page.locator(".confusion tbody td:not(.recall)").allInnerTexts();
  assert.deepEqual(cells.map(Number), counts.flat());
});

for (const [count, rows, last] of [
  [2, 2, 0],
  [50, 50, 48],
  [200, 60, 198],
]) {
  test(`a matrix of ${count} classes leads to the pictures of a cell, on a phone too`, async () => {
    await openReview(confusionOf(count));
    await waitForPicture();
    assert.equal(await page.locator(".confusion tbody tr").count(), rows);
    const pair = `<b>sign</b> ${last} taken for <b>sign</b> ${last + 1}`;
    await page.getByRole("button", { name: `${pair}: ${last + 1} of` }).press("Enter");
    await card(pair).waitFor();
    assert.equal(await card(pair).locator("figure").count(), 1);
    const frequent = card("Most frequent confusions").getByRole("button").first();
    assert.equal(await frequent.getAttribute("aria-pressed"), "true");
    await page.setViewportSize({ width: 360, height: 700 });
    assert.equal(await pageWidth(), 360);
    await page.setViewportSize({ width: 1280, height: 900 });
  });
}

test("every mistake can be paged to, and has its file's name", async () => {
  const patches = Array.from({ length: 130 }, (_, index) => ({
    index: index % 60,
    file: `hall/${index}.png`,
    score: 0.1,
  }));
  const [missed, false_finds] = [{ patches }, { patches: [] }];
  await openReview({ kind: "classes", threshold: 0.5, curve: [], missed, false_finds });
  for (const text of ["1 to 60 of 130", "61 to 120 of 130"]) {
    await page.getByText(text).waitFor();
    await page.getByRole("button", { name: "Next" }).click();
  }
  await page.getByText("hall/129.png").waitFor();
  await page.reload();
  await page.getByText("hall/129.png").waitFor();
  assert.equal(await page.locator("figure").count(), 10);
});

const box = { x: 0.25, y: 0.5, width: 0.2, height: 0.4 };
const reviewOfBoxes = {
  kind: "boxes",
  classes: [
    { name: "ball", found: 6, missed: 2, false: 4, threshold: 0.4, ap50: 0.5 },
    { name: "<i>post</i>", found: 1, missed: 0, false: 1, threshold: 0.4, ap50: 0.5 },
  ],
  confusions: [{ truth: 0, guess: 1, count: 1 }],
  sample: [],
  frames: {
    total: 30,
    pictures: Array.from({ length: 30 }, (_, index) => ({
      index,
      file: `${index}.jpg`,
      aspect: 2,
      boxes: [
        { ...box, class: 0, verdict: "missed" },
        ...(index === 0
          ? [{ ...box, x: 0.7, class: 1, verdict: "false", score: 0.8, lies_on: 0 }]
          : []),
      ],
    })),
  },
};

test("boxes lie where the review says, with their captions beside the frame, and a click enlarges it", async () => {
  await openReview(reviewOfBoxes);
  await waitForPicture();
  const frame = page.getByRole("link", { name: "Enlarge 0.jpg" });
  const image = await frame.locator("img").boundingBox();
  const missed = await frame.getByTitle("missed ball").boundingBox();
  assert.ok(image.width > 550 && Math.abs(image.width - 2 * image.height) < 1);
  assert.ok(Math.abs(missed.x + missed.width / 2 - (image.x + image.width / 4)) < 1);
  assert.ok(Math.abs(missed.height - 0.4 * image.height) < 1);
  assert.equal(await frame.innerText(), "");
  const caption = await page.getByText("false <i>post</i> 0.80, on ball").boundingBox();
  assert.ok(caption.y > image.y + image.height);
  await page.getByRole("row", { name: "ball 60% 75% 8 6 2 4" }).waitFor();

  await frame.click();
  const enlarged = page.getByRole("dialog", { name: "0.jpg" }).getByAltText("0.jpg").first();
  assert.ok((await enlarged.boundingBox()).width > 1.8 * image.width);
  await page.keyboard.press("ArrowRight");
  await page.getByRole("dialog", { name: "1.jpg" }).waitFor();
  await page.keyboard.press("Escape");
  await card("Most frequent confusions").getByRole("button").click();
  await card("ball taken for <i>post</i>").waitFor();
  assert.equal(await page.locator("figure").count(), 1);
});

test("suspect labels come in their order, once all frames are checked", async () => {
  const box = { class: 0, x: 0.5, y: 0.5, width: 0.1, height: 0.1, score: 0.9 };
  const frame = { index: 0, file: "0.jpg", aspect: 2, suspicion: 1, found: box };
  const suspects = [
    { ...frame, fault: "wrong_class", labelled: { ...box, class: 1 } },
    { ...frame, fault: "missing", labelled: null },
  ];
  let checked = 0;
  await page.route("**/suspect-labels", (route) =>
    route.fulfill({
      json: { checked: ++checked, total: 3, suspects: checked < 3 ? null : suspects },
    }),
  );
  await openReview(reviewOfBoxes);
  await page.getByRole("button", { name: "Check the labels" }).click();
  const claims = card("Labels that may be wrong").locator("strong");
  await claims.first().waitFor();
  assert.deepEqual(await claims.allInnerTexts(), [
    "1. Is this <i>post</i> a ball?",
    "2. No label on this ball?",
  ]);
});

test("the place, the class and the model outlast paging, a reload and a new best", async () => {
  await openReview(reviewOfBoxes);
  await page.getByRole("combobox", { name: "Class" }).selectOption({ label: "ball" });
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("13 to 24 of 30").waitFor();
  await page.route("**/v1/study?*", async (route) => {
    const study = await (await route.fetch()).json();
    await route.fulfill({ json: { ...study, best: { id: 77, fitness: 1 } } });
  });
  await page.getByText("Show #77, which is now the best").waitFor();
  await page.evaluate(() => scrollTo(0, 1500));
  await page.reload();
  await page.waitForFunction(() => Math.abs(scrollY - 1500) < 2);
  await page.getByText("13 to 24 of 30").waitFor();
  await page.getByText("Individual #1 on the validation split").waitFor();
  assert.equal(await page.getByRole("combobox", { name: "Class" }).inputValue(), "0");
  await page.goto("about:blank");
});

test("a frame study opens with its detector, and C comes as one download", async () => {
  await lab.start(["render", "frames", "--problem=frame_detector", "--frames=20"]).finish();
  // A ball where there is none, so that even a perfect detector misses one.
  const labels = join(lab.folder, "frames/labels/validation");
  appendFileSync(join(labels, readdirSync(labels)[0]), "0 0.1 0.1 0.1 0.1\n");
  const url = await showStudy("frame_detector", "frames", "--max-macs=1000000");
  const get = async (path) => (await page.request.get(`${url}/v1/${path}`)).json();
  const { classes, sample, frames } = await get("individuals/1/review");
  for (const one of classes.filter(({ found }) => found > 0)) {
    assert.ok(Math.abs(one.found / (one.found + one.missed) - one.recall) < 1e-9);
    assert.ok(Math.abs(one.found / (one.found + one.false) - one.precision) < 1e-9);
  }

  await page.goto(url);
  const model = card("The best model");
  await model.getByRole("columnheader", { name: "Test" }).waitFor();
  const text = await page.locator("main").innerText();
  assert.match(
    text,
    /^frame_detector\s+Data: frames[^]*Precision\s+Recall[^]*MACs[^]*KB[^]*Best fitness/,
  );
  assert.equal(await model.locator(".box").count(), sample.flatMap((one) => one.boxes).length);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "C for a robot" }).click(),
  ]);
  assert.deepEqual(unzip(await download.path(), join(lab.folder, "c")), ["ball.c", "ball.h"]);
  assert.match(readFileSync(join(lab.folder, "c/ball.h"), "utf8"), /int ball_detect\(/);

  await page.getByRole("link", { name: "What it gets wrong" }).click();
  await card("Worst frames").locator("figure").first().waitFor();
  // The frames are as sharp as their files, although training has them far smaller.
  await page.waitForFunction(() => document.querySelector(".frame img").naturalWidth === 320);
  assert.equal(
    await page.locator("figure > a .box").count(),
    frames.pictures.flatMap((one) => one.boxes).length,
  );
  await page.setViewportSize({ width: 360, height: 700 });
  assert.equal(await pageWidth(), 360);
});
